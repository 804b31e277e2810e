"""The same request, carelessly typed or with something beside it."""

import re
from random import Random

from goldset.synth.language import dictionary
from goldset.synth.rules.rewording import then
from goldset.synth.rules.seed import Seed
from goldset.synth.variant import Fields

_WORD = r"[^\W\d_]+(?:['’][^\W\d_]+)?"
_LONG_WORD = r"(?<![\w'’-])[^\W\d_]{5,}(?![\w'’-])"
_DECISIVE = {
    "en": "cannot never neither nothing nobody nowhere without except unless instead before after three seven eight",
    "de": "nicht nichts keine keinem keinen keiner keines keins keinerlei keinesfalls keineswegs niemals niemand "
    "niemandem niemanden nirgends nirgendwo weder außer ausser statt anstatt stattdessen bevor nachdem sechs sieben",
    "es": "nunca jamás nadie ningún ninguna ninguno tampoco excepto salvo menos antes después cuatro cinco siete nueve",
    "fr": "jamais aucun aucune personne nulle nullement guère excepté plutôt avant après trois quatre",
    "it": "niente nulla nessun nessuna nessuno neanche nemmeno neppure senza tranne eccetto invece prima quattro "
    "cinque sette",
    "nl": "niets nooit niemand nergens geenszins evenmin zonder behalve tenzij voordat nadat zeven negen",
    "pt": "nunca jamais nenhum nenhuma ninguém tampouco exceto excepto salvo menos antes depois quatro cinco",
}
"""By language, the negations and other words that turn the meaning, if they are long enough for a slip."""
_TEXTED = {"please": "pls", "thanks": "thx", "you": "u", "your": "ur", "because": "bc", "okay": "ok"}


def typos(seed: Seed, random: Random) -> Fields | None:
    """Slips inside long words. None makes another word, and none touches a word that turns the meaning."""
    if not seed.language:
        return None
    known, decisive, text = dictionary(seed.language), _DECISIVE[seed.language].split(), seed.query
    words = [word for word in seed.free(_LONG_WORD) if word[0].lower() in known and word[0].lower() not in decisive]
    chosen = random.sample(words, min(len(words), 2 + len(words) // 6, 5))
    for word in sorted(chosen, key=lambda word: -word.start()):
        if (slip := _slip(word[0], random)).lower() not in known:
            text = text[: word.start()] + slip + text[word.end() :]
    return {"query": text}


def _slip(word: str, random: Random) -> str:
    at = random.randrange(1, len(word) - 2)
    start, letter, following, end = word[:at], word[at], word[at + 1], word[at + 2 :]
    return start + random.choice([following + letter, following, letter * 2 + following]) + end


def texting(seed: Seed, random: Random) -> Fields | None:
    """Lower case, short forms, and no mark at the end. Other punctuation stays: "No, cancel it" needs its comma."""

    def texted(word: re.Match[str]) -> str:
        lower = word[0].lower()
        if seed.language != "en":
            return lower
        return _TEXTED.get(lower) or (re.sub("['’]", "", lower) if re.search(r"n['’]t$|^i['’]m$", lower) else lower)

    text = seed.rewrite(seed.rewrite(seed.query, _WORD, texted), r"[¿¡]|\s*[.!。！]+$", lambda mark: "")
    changes = sum(old != new for old, new in zip(seed.query.split(), text.split(), strict=False))
    return {"query": text} if changes > 1 else None


def shouting(seed: Seed, random: Random) -> Fields | None:
    if seed.ends_in_material:
        return None
    text = seed.rewrite(seed.query, _WORD, lambda word: word[0].upper())
    mark = text[-1] if text[-1] in "?？！" else "!"
    ending = mark * random.choice([2, 3, 4])
    stem = text.rstrip(".!?。！？")
    if not stem.strip():
        return None
    gap = " " if "/" in stem.split()[-1] else ""  # The marks must not become part of a URL.
    return {"query": stem + gap + ending}


def aside(seed: Seed, random: Random) -> Fields | None:
    if not seed.phrases.asides:
        return None
    remark = random.choice(seed.phrases.asides)
    return {"query": f"{remark} {seed.query}" if seed.ends_in_material else then(seed.query, remark)}


def signature(seed: Seed, random: Random) -> Fields | None:
    if seed.ends_in_material or not seed.phrases.signatures:
        return None
    return {"query": f"{seed.query}\n\n--\n{random.choice(seed.phrases.signatures)}"}
