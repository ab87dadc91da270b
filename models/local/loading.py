"""Loading a causal model, with a LoRA adapter if the folder is one."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub
import peft
import torch
import transformers

from ...inputs.errors import InputError
from ...inputs.files import MEGABYTE, read_data
from ..machine import cores

ADAPTER = "adapter_config.json"

_hub: Any = huggingface_hub  # their types are too loose to check against
_peft: Any = peft
_transformers: Any = transformers


@dataclass(frozen=True, eq=False)
class LocalModel:
    """A language model that is loaded in this process, with its tokenizer."""

    name: str
    network: Any
    tokenizer: Any
    fingerprint: str
    """Of its weights."""

    @property
    def layers(self) -> Any:
        """The transformer's blocks. Wherever an architecture keeps them, they are its one list of that length."""
        count = self.network.config.get_text_config().num_hidden_layers
        modules = self.network.modules()
        return next(module for module in modules if isinstance(module, torch.nn.ModuleList) and len(module) == count)

    def encode(self, text: str) -> list[int]:
        return self.tokenizer.encode(text, add_special_tokens=False)


def load_model(name: str) -> LocalModel:
    """Loads a causal model, or an adapter merged into its base model.

    `name` is on the hub, or a folder. No code of the model's own is run, and only safetensors are read.
    """
    _transformers.logging.set_verbosity_error()
    _transformers.logging.disable_progress_bar()
    torch.set_num_threads(cores())
    name = name.removeprefix("local/")
    folder = _folder(name)
    try:
        if (folder / ADAPTER).is_file():
            base = load_model(read_data(folder / ADAPTER)["base_model_name_or_path"])
            merged = _peft.PeftModel.from_pretrained(base.network, folder).merge_and_unload()
            return LocalModel(lasting(name), merged, base.tokenizer, _fingerprint(folder, base.fingerprint))
        on_gpu = torch.cuda.is_available()
        network = _transformers.AutoModelForCausalLM.from_pretrained(
            folder, dtype="auto" if on_gpu else torch.float32, use_safetensors=True, trust_remote_code=False
        )
        tokenizer = _transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise InputError(f"{name}: is no causal model in safetensors: {str(error).splitlines()[0]}") from None
    network = network.to("cuda" if on_gpu else "cpu").eval()
    return LocalModel(lasting(name), network, tokenizer, _fingerprint(folder))


def lasting(name: str) -> str:
    """A name that will find the same model from any working folder."""
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def _folder(name: str) -> Path:
    if Path(name).is_dir():
        return Path(name)
    try:
        return Path(
            _hub.snapshot_download(name, allow_patterns=["*.json", "*.safetensors", "*.txt", "*.jinja", "*.model"])
        )
    except Exception as error:
        reason = (str(error).splitlines() or [type(error).__name__])[0]
        raise InputError(
            f"{name}: is no folder, and could not be fetched from the Hugging Face hub: {reason}"
        ) from None


def _fingerprint(folder: Path, base: str = "") -> str:
    """A megabyte from each of sixteen places in each file, as reading all of a large model would take minutes."""
    digest = hashlib.sha256(base.encode())
    for path in sorted(folder.glob("*model*.safetensors")):
        with path.open("rb") as file:
            for part in range(16):
                file.seek(path.stat().st_size * part // 16)
                digest.update(file.read(MEGABYTE))
    return digest.hexdigest()[:12]
