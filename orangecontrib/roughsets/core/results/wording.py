"""Numbers in plain words."""


def percent(share: float) -> str:
    """Format a share so that only all reads 100% and only nothing reads 0%."""
    for digits in range(3):
        text = f"{100 * share:.{digits}f}"
        if float(text) not in (0, 100) or min(abs(share), abs(share - 1)) < 1e-9:
            return f"{float(text) + 0:.{digits}f}%"
    return "under 0.01%" if share < 0.5 else "over 99.99%" if share < 1 else "100%"


def counted(count: float, noun: str, plural: str | None = None) -> str:
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def money(price: float) -> str:
    if price and not 0.1 <= price < 1e15:
        return f"{price:.3g}"
    return f"{price:,.2f}".removesuffix(".00")
