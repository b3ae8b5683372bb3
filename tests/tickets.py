"""Made-up support tickets, which a keyword, a delay and the night decide."""

import numpy as np
import pandas as pd

_FILLERS = (
    "the order my please has not arrived account help with again still invoice parcel when can you "
    "check thanks today login wrong size colour delivery address card change need question about"
)


def tickets(n_rows: int = 1500, seed: int = 0, first_day: str = "2024-01-01") -> pd.DataFrame:
    random = np.random.default_rng(seed)
    opened = pd.Timestamp(first_day) + pd.to_timedelta(random.integers(0, 525_600, n_rows), "min")
    days = random.exponential(2, n_rows)
    wants_refund = random.random(n_rows) < 0.2
    words = random.choice(_FILLERS.split(), (n_rows, 8)).astype(object)
    words[wants_refund, random.integers(0, 8, wants_refund.sum())] = "Refund!"
    at_night = (opened.hour >= 22) | (opened.hour < 6)
    odds = 3 * wants_refund + 2.5 * (days > 3) + 2.5 * at_night - 3
    return pd.DataFrame(
        {
            "opened": opened.strftime("%Y-%m-%d %H:%M"),
            "answered": (opened + pd.to_timedelta(days, "D")).strftime("%Y-%m-%d %H:%M"),
            "channel": random.choice(["mail", "chat", "phone"], n_rows),
            "message": [" ".join(row) for row in words],
            "escalated": np.where(random.logistic(size=n_rows) < odds, "yes", "no"),
        }
    )


def comments(n_rows: int, seed: int = 0) -> pd.DataFrame:
    """Each has 50 of 20,000 words, which are as uneven as a language's. Every hundredth matters."""
    random = np.random.default_rng(seed)
    shares = 1 / np.arange(10, 20_010)
    words = random.choice(len(shares), (n_rows, 50), p=shares / shares.sum())
    points = np.where(np.arange(len(shares)) % 100 == 7, random.normal(0, 2, len(shares)), 0)
    is_happy = random.logistic(size=n_rows) < points[words].sum(axis=1)
    texts = [" ".join(f"w{word}" for word in row) for row in words.tolist()]
    return pd.DataFrame({"comment": texts, "happy": np.where(is_happy, "yes", "no")})
