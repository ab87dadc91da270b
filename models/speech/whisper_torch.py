"""OpenAI's own Whisper library, on PyTorch, with the same weights as the default engine."""

import threading
from pathlib import Path
from typing import Any

from ...inputs.errors import InputError
from ..machine import import_extra
from .audio import Audio
from .spectrogram import RATE
from .whisper_weights import find_weights, read_settings, read_weights

# From the names in a Hugging Face checkpoint to the library's, in order.
_RENAMED = {
    "layers": "blocks",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "final_layer_norm": "mlp_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
}


class OpenAIWhisper:
    """Transcribes sound with OpenAI's own library, one utterance at a time."""

    def __init__(self, size_or_path: str = "base") -> None:
        """A size, a folder in Hugging Face's layout, or one of the library's own `.pt` files."""
        whisper = import_extra("whisper", "openai-whisper")
        torch = import_extra("torch", "openai-whisper")
        self._on_gpu: bool = torch.cuda.is_available()
        if size_or_path.endswith(".pt") and Path(size_or_path).is_file():
            model = whisper.load_model(size_or_path)
        else:
            model = _from_hub_layout(find_weights(size_or_path), whisper, torch)
        self._model = model.to("cuda" if self._on_gpu else "cpu")
        self._one_at_a_time = threading.Lock()  # the model keeps its decoding cache in hooks on itself

    def transcribe(self, audio: Audio, language: str = "en") -> str:
        with self._one_at_a_time:
            # Temperature 0 is greedy, and without the library's random retries the result repeats.
            heard = self._model.transcribe(audio.at(RATE).samples, language=language, temperature=0, fp16=self._on_gpu)
        return heard["text"].strip()


def _from_hub_layout(folder: Path, whisper: Any, torch: Any) -> Any:
    if not (folder / "model.safetensors").is_file():
        raise InputError(f"{folder}: is a CTranslate2 model, which openai-whisper cannot read. Use --asr whisper.")
    sizes = read_settings(folder, "config")
    model = whisper.model.Whisper(
        whisper.model.ModelDimensions(
            n_mels=sizes["num_mel_bins"],
            n_vocab=sizes["vocab_size"],
            n_audio_ctx=sizes["max_source_positions"],
            n_audio_state=sizes["d_model"],
            n_audio_head=sizes["encoder_attention_heads"],
            n_audio_layer=sizes["encoder_layers"],
            n_text_ctx=sizes["max_target_positions"],
            n_text_state=sizes["d_model"],
            n_text_head=sizes["decoder_attention_heads"],
            n_text_layer=sizes["decoder_layers"],
        )
    )
    weights = {name: tensor for name, tensor in read_weights(folder).items() if name != "proj_out.weight"}
    model.load_state_dict({_renamed(name): torch.from_numpy(tensor) for name, tensor in weights.items()})
    return model.eval()


def _renamed(name: str) -> str:
    for theirs, ours in _RENAMED.items():
        name = name.replace(theirs, ours)
    return name
