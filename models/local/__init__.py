"""Hugging Face models in this process. Only this package, tuning and steering import PyTorch, and only when used."""

from ..machine import import_extra


def require_extra() -> None:
    """Raises an InputError that says what to install, unless the libraries for local models are there."""
    for library in ("torch", "transformers", "peft"):
        import_extra(library, "local")
