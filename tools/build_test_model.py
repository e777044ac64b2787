"""Build a small Ollama model from Hugging Face weights, for tests and benchmarks.

    python tools/build_test_model.py [360m|1.7b]

Needs a running Ollama, and the `test-model` extra. The model is named `surehand-test:SIZE`.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from huggingface_hub import snapshot_download

SIZES = {
    "360m": ("HuggingFaceTB/SmolLM2-360M-Instruct", "q8_0"),
    "1.7b": ("HuggingFaceTB/SmolLM2-1.7B-Instruct", "q4_K_M"),
}
WEIGHTS = ["model.safetensors", "*config.json", "tokenizer.json", "special_tokens_map.json"]
# ChatML. The template that Ollama guesses for these weights is wrong.
MODELFILE = '''FROM ./model.gguf
TEMPLATE """{{- range $i, $m := .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if ne (len (slice $.Messages $i)) 1 }}<|im_end|>
{{ else if ne .Role "assistant" }}<|im_end|>
<|im_start|>assistant
{{ end }}{{ end }}"""
PARAMETER stop <|im_start|>
PARAMETER stop <|im_end|>
'''


def run(*command: str, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def build(name: str, repository: str, quantization: str, folder: Path) -> None:
    snapshot_download(repository, local_dir=folder / "weights", allow_patterns=WEIGHTS)
    imported = f"{name}-import"
    (folder / "Modelfile").write_text("FROM ./weights\n")
    run("ollama", "create", imported, "-q", quantization, cwd=folder)
    shown = run("ollama", "show", imported, "--modelfile").splitlines()
    blob = next(line.removeprefix("FROM ") for line in shown if line.startswith("FROM "))
    # A plain import picks the wrong pre-tokenizer, which ruins indentation without any error.
    retag = (sys.executable, "-m", "gguf.scripts.gguf_new_metadata", "--force")
    run(*retag, "--pre-tokenizer", "smollm", blob, "model.gguf", cwd=folder)
    (folder / "Modelfile").write_text(MODELFILE)
    run("ollama", "create", name, cwd=folder)
    run("ollama", "rm", imported)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("size", nargs="?", choices=SIZES, default="360m")
    size = parser.parse_args().size
    name = f"surehand-test:{size}"
    if name not in run("ollama", "list").split():
        with tempfile.TemporaryDirectory() as folder:
            build(name, *SIZES[size], Path(folder))
    print(f"Ready. Use it with SUREHAND_MODEL={name}")


if __name__ == "__main__":
    main()
