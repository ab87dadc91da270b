"""What tokens cost: at the user's price, or at that of an offline list."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import Field, NonNegativeFloat, model_validator

from ..inputs.forms import Form, optional
from .endpoints import ModelName
from .providers import PROVIDERS
from .speech_models import SpeechModelName, is_speech_model
from .usage import Tokens

_RATES = ("input", "output", "cache_read", "cache_write")
_AUDIO_RATES = {"audio_input": "input_audio", "audio_output": "output_audio", "audio_cache_read": "cache_audio_read"}
"""With their names in genai-prices."""
_PARAMS_THAT_CHANGE_A_PRICE = ("service_tier", "speed")


class Rates(Form):
    """Dollars for a million tokens. Where a rate for the cache is not given, that of input stands."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cache_read: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(default=None, ge=0)
    audio_input: NonNegativeFloat | None = optional()
    audio_output: NonNegativeFloat | None = optional()
    audio_cache_read: NonNegativeFloat | None = optional()

    @property
    def has_audio(self) -> bool:
        return self.audio_input is not None and self.audio_output is not None

    def of(self, tokens: Tokens) -> float:
        """In dollars. Reasoning is part of the output."""
        fresh = max(0, tokens.input - tokens.cache_read - tokens.cache_write)
        read_rate = self.input if self.cache_read is None else self.cache_read
        write_rate = self.input if self.cache_write is None else self.cache_write
        cost = fresh * self.input + tokens.output * self.output
        cost += tokens.cache_read * read_rate
        cost += tokens.cache_write * write_rate
        if self.audio_input is not None and self.audio_output is not None:  # what audio costs beyond text
            audio_read_rate = self.audio_input if self.audio_cache_read is None else self.audio_cache_read
            cost += (tokens.audio_input - tokens.audio_cache_read) * (self.audio_input - self.input)
            cost += tokens.audio_cache_read * (audio_read_rate - read_rate)
            cost += tokens.audio_output * (self.audio_output - self.output)
        return cost / 1e6


class Price(Rates):
    """What a model's tokens cost.

    `2/8` is short for `{input: 2, output: 8}`, and `2/8/0.2/2.5` adds reading and writing the cache.
    """

    above: dict[int, Rates] = Field(default_factory=dict[int, Rates])
    """Other rates for the whole of a request whose prompt has more tokens than this."""
    source: str = "given"
    """The list that it comes from, and the day on which it was read."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, data: Any) -> Any:
        if isinstance(data, str):
            return dict(zip(_RATES, data.split("/", len(_RATES) - 1), strict=False))
        return data

    def of(self, tokens: Tokens) -> float:
        if passed := [size for size in self.above if tokens.input > size]:
            return self.above[max(passed)].of(tokens)
        return super().of(tokens)

    def __str__(self) -> str:
        return f"${self.input:g} in and ${self.output:g} out for a million tokens ({self.source})"


def listed_price(name: str, params: Mapping[str, Any]) -> Price | None:
    """Today's price in genai-prices, which is read from disk. None for a model or a server that it does not know."""
    if is_speech_model(name):
        speech = SpeechModelName.parse(name)
        return None if speech.url else _look_up(speech.model, speech.service.price_list, None, (), has_audio=True)
    named = ModelName.parse(name)
    provider = PROVIDERS.get(named.provider or "")
    price_list = provider.price_list if provider else None
    if not price_list and not (named.url or "").startswith("https://"):
        return None
    context = tuple((key, str(params[key])) for key in _PARAMS_THAT_CHANGE_A_PRICE if key in params)
    return _look_up(named.model, price_list, named.url, context)


@cache
def _look_up(
    model: str, provider: str | None, url: str | None, context: tuple[tuple[str, str], ...], has_audio: bool = False
) -> Price | None:
    from genai_prices.data_snapshot import get_snapshot

    now = datetime.now(UTC)
    try:
        _, entry = get_snapshot().find_provider_model(model, None, provider, url)
    except LookupError:
        return None
    prices = entry.get_prices(now, dict(context))
    listed: dict[str, Any] = {rate: getattr(prices, f"{rate}_mtok") for rate in _RATES}
    if has_audio:
        listed |= {rate: getattr(prices, f"{name}_mtok") for rate, name in _AUDIO_RATES.items()}
    if listed["input"] is None or listed["output"] is None:
        return None
    sizes = {tier.start for price in listed.values() for tier in getattr(price, "tiers", ())}
    return Price(
        **_rates_above(0, listed),
        above={size: Rates(**_rates_above(size, listed)) for size in sorted(sizes)},
        source=f"{entry.id} in genai-prices {version('genai-prices')}, on {now.date()}",
    )


def _rates_above(size: int, listed: dict[str, Any]) -> dict[str, Any]:
    rates: dict[str, Any] = {}
    for name, price in listed.items():
        if price is not None:
            reached = [tier.price for tier in getattr(price, "tiers", ()) if tier.start <= size]
            if reached:
                rates[name] = float(reached[-1])
            else:
                rates[name] = float(getattr(price, "base", price))
    return rates
