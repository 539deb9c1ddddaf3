#!/usr/bin/env python3
"""Compares examples/gpt2.py with the GPT-2 of Transformers on PyTorch, on the CPU: their tokens, and their speed."""

import argparse
import runpy
import time
from pathlib import Path

import torch
import weft
from tokenizers import Tokenizer
from transformers import GPT2LMHeadModel

PROMPT = "The history of computing began long before the first electronic machines, when"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with model.safetensors, config.json and tokenizer.json")
    parser.add_argument("-n", type=int, default=64, help="how many tokens to add (default: 64)")
    parser.add_argument("--runs", type=int, default=5, help="how many runs to take the best of (default: 5)")
    options = parser.parse_args()

    weft.set_default_device("cpu")
    prompt = Tokenizer.from_file(str(options.folder / "tokenizer.json")).encode(PROMPT).ids
    ours = runpy.run_path(str(Path(__file__).parents[1] / "examples/gpt2.py"))["GPT2"](
        options.folder / "model.safetensors"
    )
    theirs = GPT2LMHeadModel.from_pretrained(options.folder).eval()

    @torch.inference_mode()
    def with_torch() -> list[int]:
        tokens, latest, cache = [], torch.tensor([prompt]), None
        for _ in range(options.n):
            step = theirs(latest, past_key_values=cache, use_cache=True, logits_to_keep=1)
            latest, cache = step.logits.argmax(-1), step.past_key_values
            tokens.append(int(latest))
        return tokens

    contestants = {"Weft": lambda: list(ours.generate(prompt, options.n)), "PyTorch": with_torch}
    rates = dict.fromkeys(contestants, 0.0)
    for _ in range(options.runs):
        results = []
        for name, generate in contestants.items():
            began = time.perf_counter()
            results.append(generate())
            rates[name] = max(rates[name], options.n / (time.perf_counter() - began))
        if results[0] != results[1]:
            parser.exit(1, f"The tokens differ: {results}\n")
    print(f"After a prompt of {len(prompt)} tokens, the next {options.n} are the same.")
    for name, rate in rates.items():
        print(f"{name}: {rate:.1f} tokens a second")


if __name__ == "__main__":
    main()
