from mmtau.domains import Database, tool


@tool("write")
def schedule_payment(db: Database, amount: float, month: int, day: int) -> str:
    """Schedule a payment, in dollars."""
    db["payments"]["next"] = {"amount": amount, "month": month, "day": day}
    return "Scheduled."
