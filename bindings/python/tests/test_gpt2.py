"""examples/gpt2.py on a tiny random model, against NumPy code that keeps no cache."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from trials import COMPILES_SLOWLY

safetensors = pytest.importorskip("safetensors.numpy")
tokenizers = pytest.importorskip("tokenizers", minversion="1")
pytestmark = pytest.mark.skipif(COMPILES_SLOWLY, reason="this device compiles slowly")

EXAMPLE = Path(__file__).parents[3] / "examples/gpt2.py"
WORDS, CONTEXT, WIDTH, LAYERS = 50, 12, 128, 2


@pytest.fixture(scope="module")
def weights():
    shapes = {"wte.weight": (WORDS, WIDTH), "wpe.weight": (CONTEXT, WIDTH), "ln_f.weight": WIDTH, "ln_f.bias": WIDTH}
    parts = {"ln_1": [1], "ln_2": [1], "attn.c_attn": [1, 3], "attn.c_proj": [1, 1], "mlp.c_fc": [1, 4]}
    for layer in range(LAYERS):
        for name, widths in (parts | {"mlp.c_proj": [4, 1]}).items():
            shapes[f"h.{layer}.{name}.weight"] = [WIDTH * width for width in widths]
            shapes[f"h.{layer}.{name}.bias"] = WIDTH * widths[-1]
    generator = np.random.default_rng(0)
    return {
        name: generator.normal("ln_" in name and name.endswith("weight"), 0.1, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


def save(folder, weights, prefix=""):
    safetensors.save_file({prefix + name: values for name, values in weights.items()}, folder / "model.safetensors")
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel({f"w{i}": i for i in range(WORDS)}, "w0"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder / "model.safetensors"


def oracle(weights, tokens):
    """The logits after each token, in double precision."""

    def layer(name, x):
        weight, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        if "ln_" in name:
            return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5) * weight + bias
        return x @ weight + bias

    x = weights["wte.weight"][tokens].astype(np.float64) + weights["wpe.weight"][: len(tokens)]
    for block in (f"h.{i}" for i in range(LAYERS)):
        parts = np.split(layer(f"{block}.attn.c_attn", layer(f"{block}.ln_1", x)), 3, axis=1)
        heads = []
        for q, k, v in zip(*(np.split(part, WIDTH // 64, axis=1) for part in parts), strict=True):
            shares = np.tril(np.exp(q @ k.T / 8))
            heads.append(shares @ v / shares.sum(1, keepdims=True))
        x = x + layer(f"{block}.attn.c_proj", np.hstack(heads))
        h = layer(f"{block}.mlp.c_fc", layer(f"{block}.ln_2", x))
        x = x + layer(f"{block}.mlp.c_proj", h / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (h + 0.044715 * h**3))))
    return layer("ln_f", x) @ weights["wte.weight"].T


def run(*arguments):
    return subprocess.run([sys.executable, "-B", EXAMPLE, *arguments], capture_output=True, text=True, check=False)


def test_the_cache_gives_the_logits_of_the_whole_text(weights, tmp_path):
    model = runpy.run_path(str(EXAMPLE))["GPT2"](save(tmp_path, weights))
    tokens = np.random.default_rng(1).integers(0, WORDS, CONTEXT).tolist()
    wanted = oracle(weights, tokens)
    for start, end in [(0, 5), (5, 6), (6, 7), (7, 11), (11, 12)]:
        np.testing.assert_allclose(model.logits(tokens[start:end], start), wanted[end - 1], atol=1e-4)


def test_the_program_continues_a_text(weights, tmp_path):
    tokens = [7, 3, 41]
    while len(tokens) < CONTEXT:
        tokens.append(int(oracle(weights, tokens)[-1].argmax()))
    result = run(save(tmp_path, weights, "transformer."), "w7 w3 w41", "-n", "9")
    assert result.stdout.split() == [f"w{token}" for token in tokens], result.stderr


def test_the_program_says_what_is_wrong(weights, tmp_path):
    assert "at most 12 together" in run(save(tmp_path, weights), "w7 w3 w41", "-n", "10").stderr
    assert "has no tensor 'wpe.weight'" in run(save(tmp_path, weights, "other."), "w7").stderr
