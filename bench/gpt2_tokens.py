#!/usr/bin/env python3
"""Compares the tokens and the speed of examples/gpt2.py with those of Transformers on PyTorch, on one device."""

import argparse
import runpy
import time
from pathlib import Path

import torch
import weft
from transformers import AutoTokenizer, GPT2LMHeadModel

PROMPT = "The history of computing began long before the first electronic machines, when"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with model.safetensors, config.json and tokenizer.json")
    parser.add_argument("-n", type=int, default=64, help="how many tokens to add (default: 64)")
    parser.add_argument("--runs", type=int, default=5, help="how many runs to take the best of (default: 5)")
    parser.add_argument("--weights", choices=["float32", "bfloat16", "float16"], default="float32")
    options = parser.parse_args()

    device = "cpu" if weft.current_device().type == "cpu" else "cuda"
    prompt = AutoTokenizer.from_pretrained(options.folder).encode(PROMPT)
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples/gpt2.py"))
    ours = example["GPT2"](options.folder / "model.safetensors", getattr(weft, options.weights))
    theirs = GPT2LMHeadModel.from_pretrained(options.folder, dtype=getattr(torch, options.weights)).to(device).eval()

    def with_torch() -> list[int]:
        tokens, latest, cache = [], torch.tensor([prompt], device=device), None
        for _ in range(options.n):
            step = theirs(latest, past_key_values=cache, use_cache=True, logits_to_keep=1)
            latest, cache = step.logits.argmax(-1), step.past_key_values
            tokens.append(int(latest))
        return tokens

    contestants = {
        "Weft": lambda: list(ours.generate(prompt, options.n)),
        "PyTorch": torch.inference_mode()(with_torch),
    }
    rates = dict.fromkeys(contestants, 0.0)
    for _ in range(options.runs):
        results = []
        for name, generate in contestants.items():
            began = time.perf_counter()
            results.append(generate())
            rates[name] = max(rates[name], options.n / (time.perf_counter() - began))
    same = next((i for i, (own, other) in enumerate(zip(*results, strict=True)) if own != other), options.n)
    print(f"After a prompt of {len(prompt)} tokens, the first {same} of the next {options.n} are the same.")
    for name, rate in rates.items():
        print(f"{name}: {rate:.1f} tokens a second")
    # With 16-bit weights PyTorch rounds its activations too, so the texts may part.
    parser.exit(same < options.n and options.weights == "float32")


if __name__ == "__main__":
    main()
