"""Numbers in plain words."""


def percent(share: float) -> str:
    """Format a share so that only all reads 100% and only nothing reads 0%."""
    for digits in range(3):
        text = f"{100 * share:.{digits}f}"
        if float(text) not in (0, 100) or min(abs(share), abs(share - 1)) < 1e-9:
            return f"{float(text) + 0:.{digits}f}%"  # adding 0 drops the sign of -0
    if share < 0.5:
        return "under 0.01%"
    return "over 99.99%" if share < 1 else "100%"


def counted(count: float, noun: str, plural: str | None = None) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,.0f} {plural or noun + 's'}"


def money(price: float) -> str:
    if price and not 0.1 <= price < 1e15:
        return f"{price:.3g}"
    return f"{price:,.2f}".removesuffix(".00")
