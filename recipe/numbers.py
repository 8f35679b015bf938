"""Random numbers, dates, times and prices, each spelt in English and in Chinese, in the ways people do."""

import calendar
import string
from collections.abc import Callable
from random import Random

import regex
from cn2an import an2cn
from num2words import num2words

from glassformer.files.pairs import Pair

CURRENCIES = [("{} yuan", "{}元")] * 4 + [
    ("{} yuan", "{}块"),
    ("{} yuan", "{}块钱"),
    ("{} dollars", "{}美元"),
    ("{} dollars", "{}美元"),
    ("{} euros", "{}欧元"),
    ("{} pounds", "{}英镑"),
    ("{} yen", "{}日元"),
]
SPANS = {
    "seconds": "秒",
    "minutes": "分钟",
    "hours": "个小时",
    "days": "天",
    "weeks": "周",
    "months": "个月",
    "years": "年",
}


def in_words(number: float | str, to: str = "cardinal") -> str:
    return str(num2words(number, to=to)).replace(",", "")


def in_characters(number: int | str) -> str:
    return str(regex.sub(r"^二(?=[千万亿])|(?<=[万亿])二(?=千)", "两", an2cn(number)))


def spelt(number: int, rng: Random) -> Pair:
    """Digits go with digits, and words with characters. English writes a long number in digits anyway."""
    if rng.random() < 0.5:
        return f"{number:,}" if rng.random() < 0.5 else str(number), str(number)
    return in_words(number), in_characters(number)


def quantity(number: int, rng: Random) -> Pair:
    english, chinese = spelt(number, rng)
    return english, "两" if chinese == "二" else chinese


def _any_size(rng: Random) -> int:
    digits = rng.choice([1, 2, 2, 2, 2, 3, 3, 3, 4, 4])
    number = rng.randrange(max(2, 10 ** (digits - 1)), 10**digits)
    return round(number, rng.choice([0, 0, -1, 1 - digits])) if digits > 2 else number


def small(rng: Random) -> Pair:
    return quantity(rng.randint(2, 12), rng)


def count(rng: Random) -> Pair:
    return quantity(_any_size(rng), rng)


def number(rng: Random) -> Pair:
    return spelt(rng.randint(0, 10) if rng.random() < 0.15 else _any_size(rng), rng)


def big(rng: Random) -> Pair:
    """English counts in thousands, and Chinese in ten thousands."""
    figures = rng.choice([1, 2, 2, 2, 3])
    zeros = rng.choice([4, 4, 5, 5, 6, 6, 6, 7, 7, 8, 8, 9, 9, 10, 11]) + 1 - figures
    value = rng.randrange(10 ** (figures - 1), 10**figures) * 10**zeros
    size, name = (10**9, "billion") if value >= 10**9 else (10**6, "million")
    english = f"{value / size:g} {name}" if value >= 10**6 and rng.random() < 0.9 else f"{value:,}"
    if rng.random() < 0.5:
        return english, f"{value / 10**8:g}亿" if value >= 10**8 else f"{value / 10**4:g}万"
    is_round = len(str(value).rstrip("0")) == 1 or (value < 10**6 and value % 1000 == 0)
    return in_words(value) if is_round and rng.random() < 0.7 else english, in_characters(value)


def decimal(rng: Random) -> Pair:
    value = f"{rng.choice([0, rng.randint(1, 9), rng.randint(1, 99)])}.{_digits(rng.randint(0, 2), rng)}"
    value += str(rng.randint(1, 9))
    return rng.choice([(value, value)] * 4 + [(value, an2cn(value)), (in_words(value), an2cn(value))])


def percent(rng: Random) -> Pair:
    value = str(rng.randint(1, 100)) + (f".{rng.randint(1, 9)}" if rng.random() < 0.25 else "")
    signed, said = f"{value}%", f"百分之{an2cn(value)}"
    spoken = f"{value if '.' in value else in_words(value)} percent"
    return rng.choice([(signed, signed)] * 3 + [(f"{value} percent", signed), (spoken, said), (spoken, said)])


def discount(rng: Random) -> Pair:
    """English names the part that is taken off, and Chinese the tenths that are left."""
    left = rng.choice([10 * rng.randint(1, 9), 5 * rng.randint(10, 19)])
    tenths = rng.choice([f"{left / 10:g}", *[an2cn(str(left).rstrip("0"), "direct")] * 2])
    return f"{100 - left}% off", f"打{tenths}折"


def fraction(rng: Random) -> Pair:
    below = rng.choice([3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 7, 8, 9, 10, 10, 12, 20])
    above = rng.randrange(1, below)
    if rng.random() < 0.15:
        return f"{above}/{below}", f"{above}/{below}"
    part = "quarter" if below == 4 and rng.random() < 0.8 else in_words(below, "ordinal")
    first = "a" if above == 1 and below != 8 and rng.random() < 0.3 else in_words(above)
    return (
        f"{first}{' ' if first == 'a' else rng.choice(' -')}{part}{'s' * (above > 1)}",
        f"{an2cn(below)}分之{an2cn(above)}",
    )


def ordinal(rng: Random) -> Pair:
    place = rng.randint(1, rng.choice([5, 12, 30, 99]))
    if rng.random() < 0.35:
        return in_words(place, "ordinal_num"), f"第{place}"
    return in_words(place, "ordinal"), f"第{an2cn(place)}"


def year(rng: Random) -> Pair:
    value = rng.randint(rng.choice([1000, 1800, 1950, 1990, 2010]), 2040)
    return str(value), f"{an2cn(str(value), 'direct') if rng.random() < 0.12 else value}年"


def month(rng: Random) -> Pair:
    value = rng.randint(1, 12)
    return calendar.month_name[value], f"{rng.choice([value, an2cn(value)])}月"


def weekday(rng: Random) -> Pair:
    day = rng.randrange(7)
    return calendar.day_name[day], rng.choice(["星期", "星期", "周"]) + "一二三四五六日"[day]


def date(rng: Random) -> Pair:
    month, day = rng.randint(1, 12), rng.randint(1, 31)
    name, nth = calendar.month_name[month], in_words(day, "ordinal_num")
    usual = [f"{name} {day}"] * 8 + [f"{name} {nth}"] * 3
    english = rng.choice([*usual, f"{day} {name}", f"{nth} {name}", f"the {nth} of {name}"])
    chinese = f"{month}月{day}" if rng.random() < 0.65 else f"{an2cn(month)}月{an2cn(day)}"
    return english, chinese + rng.choice("日日号")


def full_date(rng: Random) -> Pair:
    (english, chinese), (in_year, _) = date(rng), year(rng)
    written = in_year if chinese[0].isdigit() else an2cn(in_year, "direct")
    return f"{english}{',' * english[0].isupper()} {in_year}", f"{written}年{chinese}"


def clock(rng: Random, hour: int | None = None, with_oclock: bool = True) -> Pair:
    hour = hour or rng.randint(1, 12)
    minute = rng.choice([0, 30, 15 * rng.randint(1, 3), 5 * rng.randint(1, 11), rng.randint(1, 59)])
    said, written = f"{'两' if hour == 2 else an2cn(hour)}点", f"{hour}:{minute:02}"
    if not minute:
        oclock = " o'clock" * (with_oclock and rng.random() < 0.6)
        return rng.choice(
            [(f"{hour}{oclock}", f"{hour}点"), (in_words(hour) + oclock, said), (written, written)]
        )
    minutes = "零" * (minute < 10) + an2cn(minute) + rng.choice(["分", "分", ""])
    forms = (
        [(written, written)] * 3 + [(written, f"{hour}点{minute:02}分")] * 2 + [(written, said + minutes)] * 2
    )
    if minute >= 10:
        forms.append((f"{in_words(hour)} {in_words(minute)}", said + minutes))
    if minute == 30:
        forms += [
            (f"half past {in_words(hour)}", f"{said}半"),
            (written, f"{said}半"),
            (written, f"{hour}点半"),
        ] * 2
    if minute == 15:
        forms += [(f"a quarter past {in_words(hour)}", f"{said}一刻")] * 3
    if minute in (45, 50, 55):
        left = "a quarter" if minute == 45 else in_words(60 - minute)
        forms.append((f"{left} to {in_words(hour % 12 + 1)}", said + minutes))
    return rng.choice(forms)


def time(rng: Random) -> Pair:
    hour = rng.randint(1, 23)
    if rng.random() < 0.1:
        return (f"{hour}:{rng.randrange(60):02}",) * 2
    if hour == 12 or rng.random() < 0.45:
        return clock(rng)
    part = (
        "凌晨"
        if hour < 5
        else "早上"
        if hour < 9
        else "上午"
        if hour < 12
        else "下午"
        if hour < 18
        else "晚上"
    )
    english, chinese = clock(rng, hour % 12, with_oclock=False)
    short, long = ("a.m.", "morning") if hour < 12 else ("p.m.", "afternoon" if hour < 18 else "evening")
    suffixes = (
        [short] * 3 + [short.replace(".", ""), short.replace(".", "").upper()] if english[0].isdigit() else []
    )
    return f"{english} {rng.choice([*suffixes, f'in the {long}'])}", part + chinese


def duration(rng: Random) -> Pair:
    unit = rng.choice(list(SPANS))
    english, chinese = quantity(rng.randint(2, rng.choice([9, 20, 60])), rng)
    return f"{english} {unit}", chinese + SPANS[unit]


def money(rng: Random) -> Pair:
    price = f"{_any_size(rng) % 1000}.{rng.choice(['5', '8', '9', '50', '99', _digits(2, rng)])}"
    english, chinese = rng.choice([count(rng)] * 4 + [big(rng), (price, price)])
    if english[0].isdigit() and rng.random() < 0.25:
        sign, name = rng.choice([("$", "美元")] * 5 + [("€", "欧元"), ("£", "英镑")])
        return sign + english, chinese + name
    english_form, chinese_form = rng.choice(CURRENCIES)
    return english_form.format(english), chinese_form.format(chinese)


def _digits(length: int, rng: Random) -> str:
    """Runs of one digit, and zeros, are the hardest to copy."""
    return "".join(rng.choices(rng.choice([string.digits] * 3 + [f"0{rng.randrange(100)}"]), k=length))


def phone(rng: Random) -> Pair:
    shape = rng.choice(
        ["###-####", "###-###-####", "1##########", "1##-####-####", "1## #### ####", "0##-########"]
    )
    return (regex.sub("#+", lambda run: _digits(len(run[0]), rng), shape),) * 2


def code(rng: Random) -> Pair:
    return (_digits(rng.choice([3, 3, 3, 4, 4, 5, 6, 6, 8, 10]), rng),) * 2


def label(rng: Random) -> Pair:
    letters, digits = "".join(rng.choices(string.ascii_uppercase, k=rng.randint(1, 3))), rng.randint(1, 4)
    return (letters + rng.choice(["", "", "", "-"]) + _digits(digits, rng),) * 2


def notation(rng: Random) -> Pair:
    """What is the same in both languages: a row of numbers, a sum, a power."""
    first, length = rng.randint(0, 9), rng.randint(2, 10)
    row = (
        range(first, first + length) if rng.random() < 0.3 else [_any_size(rng) % 100 for _ in range(length)]
    )
    operator = rng.choice(["{}", " {} "]).format
    total = f"{_any_size(rng)}{operator(rng.choice('+-×÷*/'))}{_any_size(rng)}{operator('=')}{_any_size(rng)}"
    return (rng.choice([" ".join(map(str, row)), " ".join(map(str, row)), total, raised(rng)[0]]),) * 2


def raised(rng: Random) -> Pair:
    return (f"{rng.choice([10, rng.randint(1, 12)])}{rng.choice('²²³½½¼¾')}",) * 2


NUMBERS: dict[str, Callable[[Random], Pair]] = {
    "small": lambda rng: raised(rng) if rng.random() < 0.03 else small(rng),
    "age": lambda rng: quantity(rng.randint(2, rng.choice([25, 99])), rng),
} | {
    kind.__name__: kind
    for kind in (
        *(count, number, big, decimal, percent, discount, fraction, ordinal, money),
        *(year, month, weekday, date, full_date, clock, time, duration),
        *(phone, code, label, notation),
    )
}
