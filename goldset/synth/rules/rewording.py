"""The same request in other words. Each rule is narrow, so that what it gives is still good English."""

import re
from random import Random

from goldset.synth.rules.seed import Seed
from goldset.synth.variant import Fields

_START = r"(?:^|(?<=[.!?] ))"
_SWAPS: dict[str, tuple[str, ...]] = {
    r"(?:I['’]d|I would) like to": ("I want to",),
    r"(?:I['’]d|I would) also like to": ("I also want to",),
    r"(?:^|(?<=[.!?,] ))I (?:want|need) to": ("I'd like to", "I would like to"),
    rf"{_START}Can you": ("Could you", "Would you be able to"),
    rf"{_START}(?:Could|Would) you(?! (?:mind|like|be|have|rather))": ("Can you", "Would you be able to"),
    rf"{_START}Can I": ("Is it possible for me to", "Am I able to"),
    rf"{_START}How do I": ("How can I", "What do I need to do to"),
    rf"{_START}How can I": ("How do I", "What's the way to"),
    rf"{_START}Do you have": ("Have you got", "Do you happen to have"),
    rf"{_START}Yes(?=[,.!]|$)": ("Yep", "Yeah", "Absolutely"),
    rf"{_START}Sure(?=[,.!])": ("Of course", "No problem", "Okay"),
    rf"{_START}(?:OK|Okay|Alright)(?=[,.!])": ("All right", "Right"),
    rf"{_START}Thanks(?= for|[,.!])": ("Thank you", "Many thanks"),
    rf"{_START}Thank you(?= for|[,.!])": ("Thanks", "Thanks a lot"),
    rf"{_START}I['’]m sorry(?=,)": ("Sorry", "Apologies"),
    r"proceed(?= with|[.!]|$)": ("go ahead", "move forward"),
    r"go ahead(?= with|[.!]|$)": ("proceed", "go right ahead"),
    r"I confirm(?= that| the)": ("I can confirm", "I'm confirming"),
    r"(?<=is |re )correct(?=[,.!])": ("right", "accurate"),
    r"(?<=, )if possible": ("if you can", "if that's an option"),
    r"zip code(?= is)": ("zip", "postal code"),
    r"email address(?= is)": ("email",),
    r"my email(?= is \S+@)": ("my email address",),
    r"order ID(?! is)": ("order number",),
    r"right now": ("at the moment",),
    r"off the top of my head": ("offhand",),
    r"help with that": ("help me with that", "take care of that"),
    r"I['’]m not sure": ("I'm not certain", "I'm unsure"),
    r"I don['’]t": ("I do not",),
    r"I do not": ("I don't",),
}
_ANY_SWAP = "|".join(rf"\b({pattern})\b" for pattern in _SWAPS)
_VERBS = (
    "add book cancel change check close create delete email exchange explain find get give list look make move open "
    "refund remove reset return schedule search send set show summarize tell track translate update write"
).replace(" ", "|")
# What follows tells the verb of "Return my order" from the noun of "Return policy".
_OBJECT = r"(?:my|the|an?|this|that|these|all|me|it|our|up)\b|(?!for |of )\w+ (?:#|\S*\d)"
_COMMAND = re.compile(rf"(?:please,? )?((?:{_VERBS}) (?={_OBJECT})(?:(?![.!?] |please)[^\n?:])+?)[.!]?", re.IGNORECASE)
_COMMANDS = ("Could you {}?", "Please {}.", "I need you to {}.", "Can you {} for me?", "I'd like you to {}.")
_THING = r"(?:(?:my|the|your|our) )?(?:status of (?:my )?)?\w+(?: policy| \S*\d[\w-]*)?"
_QUESTION = re.compile(rf"(where|what|when)(?: is|['’]s) ((?=my |the |your |our |\w+ \S*\d){_THING})\?", re.IGNORECASE)
_QUESTIONS = ("Can you tell me {} {} is?", "I'd like to know {} {} is.", "Could you let me know {} {} is?")
_ASKS = re.compile(r"(?:How|What|Where|When|Which|Why|Who|Is|Are|Do|Does|Can)\b[^.!?]*\?")
_LEADS = ("Quick question: ", "I was wondering, ", "Just checking: ")
_GREETED = re.compile(r"\W*(?:hi|hey|h[ae]llo|good|dear|guten|hola|buen|bon|buon|salve|ciao|goede|olá|bo[ma])", re.I)
_THANKED = re.compile(r"thank|appreciate|dank|gracias|merci|grazie|obrigad", re.IGNORECASE)


def rewording(seed: Seed, random: Random) -> Fields | None:
    """English only."""
    if seed.language != "en":
        return None
    if random.random() < 0.8 and (recast := _recast(seed.query, random)) != seed.query:
        return {"query": recast}

    def swapped(match: re.Match[str]) -> str:
        return random.choice(list(_SWAPS.values())[(match.lastindex or 1) - 1]) if random.random() < 0.8 else match[0]

    return {"query": seed.rewrite(seed.query, _ANY_SWAP, swapped)}


def courtesy(seed: Seed, random: Random) -> Fields | None:
    """A greeting where the conversation starts, and thanks where there are none yet."""
    greets = seed.opens_conversation and not _GREETED.match(seed.query) and random.random() < 0.7
    thanks = not seed.ends_in_material and not _THANKED.search(seed.query) and random.random() < 0.7
    text = then(seed.query, random.choice(seed.phrases.thanks)) if thanks else seed.query
    return {"query": f"{random.choice(seed.phrases.greetings)} {text}" if greets else text}


def then(text: str, sentence: str) -> str:
    """One after the other, with no full stop that could be taken for part of an address or an id."""
    last = text.split()[-1]
    if re.search(r"[.!?…][\"'’”»)]*$", last) or not sentence[0].isalpha():
        return f"{text} {sentence}"
    return f"{text}. {sentence}" if re.fullmatch(r"[\w#'’-]*\w", last) else f"{text}\n{sentence}"


def _recast(query: str, random: Random) -> str:
    if command := _COMMAND.fullmatch(query):
        plain = not re.search(r"[,;]|\b(?:me|for|and)\b", command[1])
        return random.choice(_COMMANDS if plain else _COMMANDS[1:3]).format(_lowered(command[1]))
    if question := _QUESTION.fullmatch(query):
        return random.choice(_QUESTIONS).format(question[1].lower(), question[2])
    return random.choice(_LEADS) + _lowered(query) if _ASKS.fullmatch(query) and random.random() < 0.5 else query


def _lowered(text: str) -> str:
    return text[0].lower() + text[1:]
