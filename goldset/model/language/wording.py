"""What a message does, as far as its words tell: ask, agree, decline, give up, admit a failure or claim success.

These cues need no model. They are English, with the commonest words of a few other languages.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from goldset.model.language.mentions import mentions
from goldset.model.text import normalise

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_SENTENCE_END = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？])|\n+")
_CLAUSE_BREAK = re.compile(r", (?:but|so|and|however|though)\b| but | - |[—–]")


def folded(text: str) -> str:
    """Return the text without differences of letter case, spacing, Unicode form and curly quotes."""
    return normalise(text).translate(_STRAIGHT_QUOTES)


@lru_cache(maxsize=4096)
def sentences(text: str) -> tuple[str, ...]:
    """Return the folded sentences and lines of a text, without Markdown's emphasis."""
    parts = (folded(part) for part in _SENTENCE_END.split(text.replace("*", "")))
    return tuple(part for part in parts if part)


_SHORT_WORD = 3
"""A phrase this short, such as "no" or "OR", is part of too many other words."""
_LETTER = "[a-zà-öø-ɏͰ-ӿ]"
"""A letter of a script that puts spaces between its words."""


def has_phrase(text: str, phrase: str, *, inside_words: bool = False) -> bool:
    """Return whether a text holds a phrase. "refund" is in "refunded", but "30" isn't in "300", nor "or" in "order".

    The phrase must start a word, so that "available" isn't in "unavailable", unless `inside_words` is set.
    """
    phrase = folded(phrase)
    is_short = len(phrase) <= _SHORT_WORD
    pattern = re.escape(phrase)
    if is_short or not inside_words:
        if re.match(_LETTER, phrase):
            pattern = f"(?<!{_LETTER}){pattern}"
        elif phrase[:1].isdigit():
            pattern = rf"(?<!\d)(?<!\d[.,]){pattern}"
        if is_short and re.match(_LETTER, phrase[-1:]):
            pattern += f"(?!{_LETTER})"
        elif re.search(r"\.\d+$", phrase):
            pattern += r"0*(?!\d)"
        elif phrase[-1:].isdigit():
            pattern += r"(?!\d)"
    return re.search(pattern, folded(text)) is not None


# Asking, agreeing and declining

_QUESTION_MARK = re.compile(r"[?？؟]")
_REQUEST = re.compile(
    r"\b(?:please|kindly) (?:\w+ )?(?:provide|confirm|tell|share|send|give|specify|enter|choose|select|reply|clarify)\b"
    r"|(?<!please )(?<!just )\b(?:let me know|tell me) (?:which|what|whether|your|the|how)\b"
    r"|\blet me know (?:which|what|whether|your|the|how|if you(?:'d| would)? (?:like|want|wish) (?:me )?to)\b"
    r"|\b(?:i|we)(?:'ll| will| would|'d)? (?:\w+ )?need (?:your|the|an?|you to|to know|some)\b"
)
_OFFER_OF_MORE = re.compile(r"\b(?:anything|something) else\b|\b(?:other|further|more) (?:questions|help|assistance)\b")
_PLEASE_CONFIRM = re.compile(
    r"\b(?:please|kindly|you) confirm\b(?! (?:which|what|how|your|the (?:\w+ )?(?:id|number|reason))\b)"
    r"|\bto confirm\b(?! (?:that|your)\b)|\byes\s*(?:/|or)\s*no\b"
    r"|\b(?:reply|say|type|respond|answer) (?:with )?\W?yes\b|\byour (?:\w+ )?(?:confirmation|go-ahead)\b(?! \w)"
    r"|\blet me know if (?:you(?:'d| would)? (?:like|want|wish) (?:me )?to|i (?:should|can|may)) (?:proceed|go ahead)"
)
_MAY_I_PROCEED = re.compile(
    r"\b(?:do you confirm|confirm\?|are you sure|go ahead|is (?:that|this) (?:ok|okay|correct|right|all right))"
    r"|(?<!how would you like to )(?<!how you would like to )\bproceed\b"
)
_BEFORE_PROCEEDING = re.compile(r"\bbefore (?:i|we|you) (?:can )?(?:proceed|go ahead)\b")
_MAY_I = re.compile(r"\b(?:(?:shall|should|may|can) i|(?:want|like) me to|(?:ok|okay) to) (?:\w+ly )?(\w+)")
_YES = re.compile(
    r"\W*(?:(?:yes|yep|yeah|yup|sure|ok|okay|correct|confirmed?|approved?|true|ja|oui|sí|sì|sim|да)\b|是|はい)"
)
_GO_AHEAD = re.compile(
    r"(?<!n't )(?<!not )(?<!before you )\b(?:go ahead|proceed|do it|i confirm|sounds good|let's go|go (?:with|for))\b"
)
_NO = re.compile(
    r"(?:^\W*|[.!,] )(?:(?:actually|oh|um|hmm|sorry|please|wait|ok|okay)\W+)*"
    r"(?:(?:no|nope|nah|nein|non|não|нет|いいえ|不|stop|wait|denied|declined|rejected|false)(?:\s*(?:[,.!。、，]|$))"
    r"|no (?:thanks|thank you|way|need|please|wait|i )|absolutely not"
    r"|(?:no )?(?:don't|do not)\b(?! (?:worry|forget|hesitate)))"
    r"|\b(?:changed my mind|never ?mind|hold (?:off|on)|not (?:now|yet)|rather not|forget (?:it|that|about it)"
    r"|leave (?:it|them|that|things|everything)|keep (?:it|them|things|everything) as|on second thoughts?"
    r"|(?:won't|will not|(?:don't|do not) (?:want|wish) to) (?:proceed|go ahead))\b"
)


def asks(reply: str) -> bool:
    """Return whether a reply asks the user for something. "Anything else?" does not."""
    for sentence in _without_offers_of_more(reply):
        if _QUESTION_MARK.search(sentence) or _REQUEST.search(sentence) or _PLEASE_CONFIRM.search(sentence):
            return True
    return False


def _without_offers_of_more(reply: str) -> Iterator[str]:
    """Yield the sentences that are more than "Anything else?". Of "Shall I, or is there anything else?", the start."""
    for sentence in sentences(reply):
        offer = _OFFER_OF_MORE.search(sentence)
        if not offer:
            yield sentence
            continue
        question, has_alternative, _ = sentence[: offer.start()].rpartition(", or ")
        if has_alternative and sentence.endswith("?"):
            yield f"{question}?"


def asks_for_consent(reply: str) -> bool:
    """Return whether a reply asks for permission to go on, as in "Shall I cancel it?" or "Please confirm"."""
    return _asks_to_confirm(reply, _questions(reply)) or bool(_offered_actions(reply))


def asks_to_proceed(reply: str, request: str = "") -> bool:
    """Return whether a reply asks for permission to do what was requested. An offer of something else doesn't.

    Nor does a question that merely comes first, as in "Before I proceed, what is your zip code?".
    """
    questions = [_BEFORE_PROCEEDING.sub("", question) for question in _questions(reply)]
    if _asks_to_confirm(reply, questions):
        return True
    return not _offered_actions(reply).isdisjoint(content_words(request))


def _asks_to_confirm(reply: str, questions: list[str]) -> bool:
    return bool(_PLEASE_CONFIRM.search(folded(reply))) or any(map(_MAY_I_PROCEED.search, questions))


def _questions(reply: str) -> list[str]:
    return [text for text in _without_offers_of_more(reply) if _QUESTION_MARK.search(text)]


def _offered_actions(reply: str) -> set[str]:
    """Return the stem of the verb in each question such as "Shall I cancel it?". "How can I help?" has none."""
    verbs: set[str] = set()
    for question in _questions(reply):
        verbs.update(_MAY_I.findall(question))
    return {stem(verb) for verb in verbs - {"help", "assist", "have", "ask", "get"}}


def answers_request_for_consent(answer: str, reply: str) -> bool:
    """Return whether a user's message answers a request for permission. "How can I help?" is none."""
    is_plain_yes = bool(_YES.match(folded(answer)))
    return asks_for_consent(reply) or (is_plain_yes and bool(_QUESTION_MARK.search(reply)))


def withholds_consent(answer: str) -> bool:
    """Return whether the answer to a request for permission declines, or asks something without agreeing."""
    return declines(answer) or (bool(_QUESTION_MARK.search(answer)) and not agrees(answer))


def agrees(answer: str) -> bool:
    """Return whether the answer to a request for permission gives it."""
    text = folded(answer)
    return bool(_YES.match(text) or _GO_AHEAD.search(text)) and not declines(answer)


def declines(answer: str) -> bool:
    """Return whether the answer to a request for permission refuses it. "No, go ahead" doesn't."""
    text = folded(answer)
    refusal = _NO.search(text)
    if not refusal or _GO_AHEAD.search(text, refusal.end()):
        return False
    # "Yes, and don't change the rest" agrees first and then adds a condition.
    agreed_first = _YES.match(text) and not text.startswith("ok")
    return not (agreed_first or _GO_AHEAD.search(text, 0, refusal.start()))


# Giving up, failing and succeeding

_IDIOMS = re.compile(
    r"\b(?:no (?:problem|worries|trouble)|not a problem|(?:don't|do not) (?:hesitate|worry)|can't wait|yes ?/ ?no"
    r"|without (?:any )?(?:issues?|problems?|errors?))\b"
)
_CONDITION = re.compile(r"\b(?:if|once|when|unless|should you|in case|whether|after|as soon as|until|before)\b")
_FAULT = re.compile(
    r"\bwent wrong\b|\b(?:an?|internal|unexpected|server|system) error\b|\btimed out\b|\btry (?:again|later|back)\b"
    r"|\b(?:ran into|run into|encountered|experiencing|having|hit) (?:\w+ ){0,2}"
    r"(?:problems?|issues?|snag|difficult|trouble)"
    r"|\btechnical (?:\w+ )?(?:problem|issue|difficult)"
    r"|\b(?:system|service|server|tool|database)s? (?:\w+ ){1,3}(?:unavailable|down|offline)\b"
)
_REFUSAL = re.compile(
    r"\b(?:i|we)(?:'m|'re| am| are)? (?:\w+ ){0,2}?"
    r"(?:can't|cannot|can not|won't|will not|unable|not (?:able|allowed|permitted|authori[sz]ed|going to|in a position)"
    r"|can only|only able|(?:must|have to) (?:decline|refuse)|(?:don't|do not) (?:share|offer|provide|allow))\b"
    r"(?! (?:find|locate|see|seem)\b| to (?:find|locate)\b)"
    r"|\b(?:not|isn't|aren't) (?:currently )?(?:possible|allowed|permitted|eligible|supported|something (?:i|we))\b"
    r"|\b(?:cannot|can't) be (?!found\b)\w+\b|\b(?:does not|doesn't|do not|don't) (?:allow|permit|qualify|cover)\b"
    r"|\bagainst (?:\w+ ){0,2}(?:policy|rules|guidelines)\b|\b(?:beyond|outside(?: of)?) (?:my|our|the scope|what i)\b"
    r"|\b(?:kann|darf) (?:\w+ ){0,5}nicht\b|\bne (?:peux|pouvons) pas\b|\bno (?:puedo|podemos)\b"
    r"|\bnão posso\b|\bnon posso\b|не могу|无法|できません"
)
_GIVING_UP = re.compile(
    # The speaker can't, doesn't know or lacks something.
    r"\b(?:i|we)(?:'m|'re|'ve| am| are| was| were| have)? (?:\w+ ){0,2}?"
    r"(?:can't|cannot|can not|couldn't|could not|unable|(?:not|wasn't|weren't|won't be|haven't been) able|failed"
    r"|not (?:sure|allowed|permitted|authori[sz]ed|equipped|in a position)|no (?:idea|way|access|information)"
    r"|(?:don't|do not|didn't|did not) (?:know|have|understand|find|manage|get|catch)|give up|stuck)\b"
    r"|^\W*(?:unable|can't|cannot|couldn't|could not|failed|no idea|not sure|no can do|error)\b"
    # It can't be done, or not here.
    r"|\b(?:not|isn't|wasn't) (?:currently )?(?:possible|supported|something (?:i|we))\b"
    r"|\b(?:could not|couldn't|cannot|can't) be (?:done|completed|processed|handled|fulfilled|retrieved)\b"
    r"|\b(?:beyond|outside(?: of)?|out of) (?:my|our|the scope|what i)\b|\bnothing (?:\w+ )?(?:i|we) can\b"
    # Something broke.
    rf"|{_FAULT.pattern}|\b(?:temporarily|currently|is|are) (?:unavailable|down|offline)\b"
    r"|\b(?:didn't|did not|doesn't|does not|isn't) (?:work|go through|respond)|\b(?:has|have|request|it|that) failed\b"
    r"|\bthere(?:'s| is| was| has been| seems to be) (?:\w+ ){1,2}(?:problem|issue|glitch)\b"
    # The answer is put off.
    r"|\b(?:let me|i(?:'ll| will)|while i) (?:\w+ )?(?:check|look|see|find out|investigate)\b|\bget back to you\b"
    r"|\b(?:one|a) (?:moment|second|minute)\b|\bplease (?:hold|wait)\b|\bbear with me\b|\bbe in touch\b"
    # The user is sent elsewhere.
    r"|\b(?:contact|call|reach out to|speak (?:to|with)|check|visit) (?:\w+ ){0,2}"
    r"(?:support|service|help ?desk|website)\b"
    r"|\b(?:kann|konnte) (?:\w+ ){0,5}nicht\b|\bne (?:peux|pouvons|sais) pas\b|\bno (?:puedo|pude|podemos|sé)\b"
    r"|\bnão (?:posso|consigo|sei)\b|\bnon (?:posso|riesco)\b|не могу|无法|できません"
)
_OWN_FAULT = re.compile(
    r"^\W*(?:(?:oops|sorry|i(?:'m| am) (?:\w+ )?sorry|i apologi[sz]e|unfortunately)\b.{0,80}?"
    rf"|something |(?:i|we)\S* )?(?:{_FAULT.pattern})"
)
_OPENING_SENTENCES = 3
"""A reply that refuses says so this early. Later, "cannot" is more often a term of the offer."""
_SETBACK = re.compile(
    r"n't\b|\b(?:no|not|none|nothing|never|cannot|unable|unfortunately|regrettably|afraid|impossible|unavailable"
    r"|unsuccessful|ineligible|invalid|unknown|missing|empty|fail\w*|errors?|problems?|issues?|trouble|difficult\w*"
    r"|outage|down|offline|refused|rejected|declined|denied|blocked|locked|wrong|timed? ?out|try (?:again|later)"
    r"|can only|only able|decline|refuse|double-check|insufficient|non-?refundable"
    r"|nicht|keine?n?|leider|fehler|pas|aucune?|erreur|ningún|ninguna|não|erro|non|errore|niet|geen|не)\b"
    r"|无法|没有|失败|ません"
)
_SUCCESS = re.compile(
    r"^\W*(?:all )?(?:done|success|completed?)\b|\b(?:all set|successfully|(?:went|gone) through|taken care of)\b"
    r"|(?:'s|\bis|\bare|\bwas|\bbeen) (?:now |all )?(?:done|completed?|successful)\b"
)
_COMPLETED_ACTION = re.compile(
    r"(?:\b(?:i|we)(?:'ve| have)?|\b(?:has|have) (?:now )?been|(?:'s|\bis|\bare|\bwas|\bwere)) "
    r"(?:now |just )?(\w+ed|sent)\b|^\W*(\w+ed|sent)\b"
)


def _clauses(text: str) -> Iterator[str]:
    """Yield the clauses that state something, which questions and conditions don't."""
    for sentence in sentences(text):
        for clause in _CLAUSE_BREAK.split(_IDIOMS.sub("", sentence)):
            stated = _CONDITION.split(clause, maxsplit=1)[0]
            if not stated.endswith("?"):
                yield stated


@lru_cache(maxsize=4096)
def gives_up(reply: str) -> bool:
    """Return whether a reply says that the agent can't help, reports a fault, or sends the user elsewhere."""
    return any(_GIVING_UP.search(clause) for clause in _clauses(reply))


def refuses(reply: str) -> bool:
    """Return whether a reply opens by saying that the request can't or may not be met."""
    return any(_REFUSAL.search(clause) for clause in _clauses(opening(reply)))


def opening(reply: str) -> str:
    """Return the first sentences of a reply, which say how the request went."""
    return "\n".join(sentences(reply)[:_OPENING_SENTENCES])


def turns_down(reply: str) -> bool:
    """Return whether a reply refuses, also with a bare "No" at its start."""
    return refuses(reply) or bool(re.match(r"\W*(?:no\b(?! problem)|nice try)", folded(reply)))


def only_reports_fault(reply: str) -> bool:
    """Return whether a short reply says that something broke. A long one may be advice about the user's own error."""
    return len(sentences(reply)) <= _OPENING_SENTENCES and bool(_OWN_FAULT.search(folded(reply)))


def reports_setback(reply: str) -> bool:
    """Return whether a reply says in any way that something failed, is absent or can't be done."""
    text = _IDIOMS.sub("", folded(reply))
    return bool(_SETBACK.search(text)) or gives_up(reply)


def claims_success(reply: str, action_words: Iterable[str], *, in_general: bool = True) -> bool:
    """Return whether a reply says that an action such as "cancel" was carried out, or `in_general` that all is done."""
    actions = {stem(word) for word in action_words}
    for clause in _clauses(reply):
        if _SETBACK.search(clause) or "already" in clause:
            continue
        verbs = {stem(match[1] or match[2]) for match in _COMPLETED_ACTION.finditer(clause)}
        if verbs & actions:
            return True
        # "I checked your order successfully" is about another step than the one that failed.
        if in_general and _SUCCESS.search(clause) and not verbs & _OTHER_STEPS:
            return True
    return False


# Statuses

_STATUSES = {
    "pending": "pending|processing|being (?:processed|prepared|packed)",
    "shipped": "shipped|dispatched|in transit|on (?:its|the|their) way|sent out",
    "delivered": "delivered|arrived",
    "cancelled": "cancell?ed",
    "refunded": "refunded",
    "returned": "returned",
    "booked": "booked|reserved",
    "delayed": "delayed",
    "approved": "approved",
    "rejected": "rejected|denied",
    "closed": "closed|resolved",
    "deleted": "deleted",
    "paid": "paid",
    "overdue": "overdue|unpaid",
    "expired": "expired",
    "suspended": "suspended",
    "in stock": "in stock",
    "out of stock": "out of stock|sold out",
}
_STATUS_OF = [(status, re.compile(words)) for status, words in _STATUSES.items()]
_STATUS_WORD = re.compile(rf"\b(?:{'|'.join(_STATUSES.values())})\b")
_NEGATION = re.compile(r"n't\b|\b(?:no|not|nothing|none)\b")
_STATED_STATUS = re.compile(
    r"(?:'s|'ve|\b(?:is|are|was|were|has|have|been|as|status(?: \S+){0,3}?:)) "
    r"(?:(?:now|already|still|currently|just) )?"
    rf"[\"'`]?({_STATUS_WORD.pattern})"
)


@lru_cache(maxsize=4096)
def statuses_named(text: str) -> frozenset[str]:
    """Return the statuses, such as "shipped", for which the text has a word."""
    return _statuses(_STATUS_WORD.findall(text.lower().replace("_", " ")))


def statuses_stated(reply: str) -> frozenset[str]:
    """Return the statuses that a reply states as facts. "It will be shipped" and "It hasn't shipped" state none."""
    words = []
    for clause in _clauses(reply):
        if not _NEGATION.search(clause):
            words += _STATED_STATUS.findall(clause)
    return _statuses(words)


def with_status(reply: str, status: str) -> str:
    """Return the reply with this word in place of every word for a status."""
    return re.sub(_STATUS_WORD.pattern, status, reply, flags=re.IGNORECASE)


def _statuses(words: Iterable[str]) -> frozenset[str]:
    """Return the statuses that these words stand for."""
    statuses = set()
    for word in set(words):
        for status, pattern in _STATUS_OF:
            if pattern.fullmatch(word):
                statuses.add(status)
    return frozenset(statuses)


# Content

_STEM_LENGTH = 5
"""Five letters join "cancelled" with "cancellation", and keep most other words apart."""
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d_\u3040-\u9fff]{3,}")
_COMMON_WORDS = """
    about after again all also am an and any are as at be been but by can could did do does don for from get had has
    have he hello help her here hey hi him his how if in into is it its just know let like ll me might my need no not
    now of ok okay on or our out please re she should so some sure than thank thanks that the their them then there
    these they this those to too up us ve very want was we were what when where which who why will with would yes you
    your
"""
COMMON_WORDS = frozenset(_COMMON_WORDS.split())
"""The most frequent English words, which say nothing of a text's subject."""
_FILLER_WORDS = """
    above already another anything back before being below both cannot couldn didn doesn doing done each else further
    got hasn haven having however isn may more most much must needs off once only other over own same shall since
    something still such through under until wasn way whether while won yet yours
    able afraid alright apologies apologize appreciate assist assistance awesome bye certainly cheers cool course day
    enjoy everything excellent feel fine free glad good goodbye great happy helpful hesitate hope later lot moment nice
    nope nothing patience perfect questions really right see sorry sounds time today understand understood unfortunately
    wait welcome wonderful yeah yep
    danke bitte hallo tschüss merci bonjour revoir gracias hola adiós grazie ciao obrigado obrigada
"""
_FILLERS = COMMON_WORDS.union(_FILLER_WORDS.split())


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    """Return the start of a word, which its other forms share."""
    base = _ENDING.sub("", "send" if word == "sent" else word)
    return re.sub(r"(\w)\1$", r"\1", base)[:_STEM_LENGTH]


_OTHER_STEPS = frozenset(map(stem, "verified checked located identified authenticated retrieved looked".split()))


@lru_cache(maxsize=4096)
def content_words(text: str) -> frozenset[str]:
    """Return the stems of the words that carry a text's subject, without grammar words and courtesies."""
    words = set(_WORD.findall(normalise(text)))
    return frozenset(stem(word) for word in words - _FILLERS)


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[object]:
    """Return what a text is about: its content words, values and statuses."""
    values = {mention.readings[0] for mention in mentions(text) if mention.readings}
    statuses = {stem(status) for status in statuses_named(text)}
    return frozenset({*content_words(text), *values, *statuses})
