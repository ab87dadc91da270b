"""Stands in for a model. It gives the tool the amount and the date that it heard."""

from mmtau.values.reading import read

DONE = {"en": "Thank you, the payment is scheduled.", "es": "Gracias, el pago ya está programado."}
AGAIN = {"en": "Sorry, what is the amount, and the day?", "es": "Lo siento, ¿cuál es el importe, y la fecha?"}


def agent(seat):
    heard = read(seat.heard)
    values = {value.kind: value.meaning for value in heard.values}
    language = "es" if heard.language.code == "es" else "en"
    if "money" not in values or "date" not in values:
        return AGAIN[language]
    date = values["date"]
    seat.call("schedule_payment", {"amount": float(values["money"]), "month": date.month, "day": date.day})
    return DONE[language]
