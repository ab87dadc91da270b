"""Which models an experiment would pay for, and whether their prices are known."""

from ...inputs.errors import InputError, suggest
from ...models.endpoints import is_model_name
from ...models.roles import Role
from ...models.speech_models import is_speech_model
from .parts import Settings


def chat_models(settings: Settings) -> list[Role]:
    """The roles that a language model would play."""
    lineup = settings.lineup
    roles = [player.role for player in lineup.players if player.abilities.has_price]
    roles += [judge for judge in map(Role.without_rules, settings.judges.roles) if judge.is_model]
    if lineup.uses_profiles and lineup.profiler and lineup.profiler.is_model:
        roles.append(lineup.profiler)
    return roles


def speech_models(settings: Settings) -> list[str]:
    """The speech engines on a server that would be used."""
    if not settings.voice:
        return []
    return [name for name in (settings.voice.tts, settings.voice.asr) if is_model_name(name)]


def unpriced_models(settings: Settings) -> list[str]:
    """The models that would be asked, and whose price is unknown."""
    return [role.label for role in chat_models(settings) if not _is_priced(role)] + speech_models(settings)


def _is_priced(role: Role) -> bool:
    price = role.known_price()
    return price is not None and (price.has_audio or not is_speech_model(role.reference))


def check_prices(settings: Settings) -> None:
    """Refuses a budget that could not be kept."""
    if settings.batch.max_cost and (unpriced := unpriced_models(settings)):
        raise InputError(
            f"--max-cost needs every price, and that of {unpriced[0]} is unknown. Give a chat model's in dollars "
            "for a million tokens in and out, as in --price my-model=2/8. A speech-to-speech model also needs "
            "audio_input and audio_output, in an experiment file. --tts and --asr on a server cannot be priced."
        )


def unused_prices(settings: Settings) -> list[str]:
    """A warning for each price that names no model of the run. One file of prices may serve many runs."""
    models = chat_models(settings)
    unused = [name for name in settings.priced if not any(role.is_called(name) for role in models)]
    known = [role.label for role in models]
    return [f"The price of {name!r} is not used, as no model is called that. {suggest(name, known)}" for name in unused]
