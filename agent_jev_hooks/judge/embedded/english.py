"""Turn English questions into statements, since an entailment model can only judge those.

There is no parser here. The model forgives a missing "s" or a stiff word order, but not a question.
"""

import re

from agent_jev_hooks.judge.embedded.language import SLOT


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


THIS_TEXT, LOW, HIGH = "this text", "low", "high"

_BE = "is|are|was|were"
_DO = "does|do|did"
_AUXILIARY = f"{_BE}|{_DO}|has|have|had|can|could|should|would|will|must|may|might"
_PRONOUNS = _words("it he she they we you i there anyone someone anybody somebody anything something")
_POINTERS = _words("this that these those")
_DETERMINERS = _POINTERS | _words("the a an any my our your their his her its")
_SUBJECT_NOUNS = _words(
    """agent answer article author body bug call caller change claim client code comment commenter commit complaint
    content conversation customer description document e-mail email entry error feedback guest headline incident input
    issue item language line mail message note order output paper paragraph passage patient person post problem product
    query question reply report request response review reviewer sender sentence sms speaker statement story subject
    summary task text ticket title tone topic tweet user utterance writer writing"""
)
_ASKING = r"(?:please )?(?:rate|score|assess|judge|estimate|grade|evaluate|determine|decide|identify|check|say|tell me)"


def split_lead(question: str) -> tuple[str, str]:
    """A clause that narrows the question, such as "Regarding the food, ", and the question after it."""
    found = re.match(rf"(?i)([^,:]+[,:] )((?:{_AUXILIARY}|how|what|which|{_ASKING}) .+)", question)
    if not found:
        return "", question
    is_filler = re.match(rf"(?i)on a scale|yes or no|true or false|overall|question|.* {THIS_TEXT}[,:] $", found[1])
    return "" if is_filler else found[1], found[2]


def statement(question: str) -> str:
    """What a yes would assert: "Is this text spam?" gives "This text is spam."."""
    text = re.sub(r"(?i),? (?:or not|yes or no)$", "", _bare(question))
    if found := re.match(r"(?i)(?:whether|if|true if|(?:is it )?true that) (.+)", text):
        return _sentence(found[1])
    return _sentence(_uninverted(text) or text)


def poles(question: str) -> tuple[str, str] | None:
    """The ends of the scale that a question asks about: "It is not urgent." and "It is urgent."."""
    if not (high := _quality(question)):
        return None
    low, negated = re.subn(rf"\b({_AUXILIARY}) ", r"\1 not ", high, count=1)
    return low if negated else f"It is not true that {high[0].lower()}{high[1:]}", high


def is_sentence(text: str) -> bool:
    """Whether an option reads as a statement, as "The writer is calm" does, and not as a label."""
    words = text.lower().split()
    return len(words) > 2 and words[0] in (_PRONOUNS | _DETERMINERS) - {"a", "an", "any", "anything", "something"}


def _quality(question: str) -> str | None:
    text = _bare(question)
    if found := re.match(rf"(?i)(?:how (?:much|strongly)|to what (?:extent|degree)) ((?:{_AUXILIARY}) .+)", text):
        return statement(found[1])
    if found := re.match(r"(?i)how likely is it that (.+)", text):
        return _sentence(found[1])
    if found := re.match(rf"(?i)how (\w+)(?: (.+) ({_BE}|seems|sounds))?$", text):
        return _sentence(f"{found[2] or 'this'} {found[3] or 'is'} {found[1]}")
    if found := re.match(rf"(?i)how (?!(?:{_AUXILIARY}) )(.+?) ({_AUXILIARY})\b ?(.*)", text):
        adjective, verb, rest = found.groups()
        if not rest:
            return None
        if verb.lower() not in _BE.split("|"):
            return statement(f"{verb} {rest} {re.sub('(?i)^much ', 'a lot of ', adjective)}")
        subject, *tail = re.split(" (?=(?:to|with|about|at|for) )", rest, maxsplit=1)
        return _sentence(" ".join([subject, verb, adjective, *tail]))
    return None


def frame(question: str) -> str:
    """A statement with a `SLOT` for the answer: "What is the topic?" gives "The topic is _."."""
    text = _bare(question)
    if found := re.match(rf"(?i)(?:what|which|who|how)(?:'s| ({_BE})) (.+)", text):
        subject, _, last = found[2].rpartition(" ")
        verb = found[1] or "is"
        return _sentence(f"{subject} {verb} {last} {SLOT}" if last in ("about", "for") else f"{found[2]} {verb} {SLOT}")
    if found := re.match(rf"(?i)(?:what|which|who|how|where|when) ((?:{_AUXILIARY}) .+)", text):
        clause = _uninverted(found[1]) or found[1]
        if about := re.match(r"(.+ (?:feel|think)s?)( (?:about|of|towards?) .+)", clause):
            return _sentence(f"{about[1]} {SLOT}{about[2]}")
        return _sentence(f"{clause.removesuffix(' do')} {SLOT}")
    if found := re.match(rf"(?i)(?:what|which) (.+?) ((?:{_DO}) .+)", text):
        return _sentence(f"{_uninverted(found[2])} {SLOT}")
    if found := re.match(rf"(?i)(?:what|which) (.+?) (?:{_BE}) (.+)", text):
        return _sentence(f"{found[2]} is {SLOT}")
    if found := re.match(r"(?i)(?:what|which) (?!of )(\w+) (.+)", text):
        return _sentence(f"the {found[1]} that {found[2]} is {SLOT}")
    if text != question.strip().rstrip("?.!: ") and re.match(r"(?i)the ", text):
        return _sentence(f"{text} is {SLOT}")
    return f"{question.strip()} {SLOT}"


def _bare(question: str) -> str:
    """Without a leading "Please rate", the words about the scale or the closing mark."""
    text = re.sub(r"(?i),? \(?(?:on a scale|from \d+ to \d+).*", "", question)
    return re.sub(rf"(?i)^{_ASKING} ", "", text).rstrip("?.!: ")


def _uninverted(question: str) -> str | None:
    """Move a leading auxiliary verb behind the subject."""
    found = re.match(rf"(?i)({_AUXILIARY}) (.+)", question)
    if not found:
        return None
    verb, words = found[1].lower(), found[2].split()
    end = _subject_length(words)
    if verb == "do" or (verb == "does" and end == len(words)):
        return found[2]
    if verb == "does":
        main = end + (words[end].endswith("ly") and words[end] not in ("apply", "reply", "imply", "comply"))
        return " ".join(_third_person(word) if index == main else word for index, word in enumerate(words))
    return " ".join([*words[:end], verb, *words[end:]])


def _subject_length(words: list[str]) -> int:
    lowered = [word.lower() for word in words]
    if lowered[0] in _PRONOUNS or lowered[0] not in _DETERMINERS or len(words) < 3:
        return 1
    if lowered[0] in _POINTERS and lowered[1] in _DETERMINERS:
        return 1
    end = 1
    while end < len(words) - 2 and lowered[end].endswith("'s"):
        end += 1
    if lowered[0] not in _POINTERS or (end < len(words) - 2 and _is_noun(lowered[end + 1])):
        end += 1
    while end < len(words) - 1 and _is_noun(lowered[end]) and not (end > 1 and lowered[end + 1] in _DETERMINERS):
        end += 1
    if end < len(words) - 2 and lowered[end] in ("of", "in") and lowered[end + 1] in _DETERMINERS:
        end += 1 + _subject_length(words[end + 1 :])
    return end


def _is_noun(word: str) -> bool:
    return word in _SUBJECT_NOUNS or word.removesuffix("s") in _SUBJECT_NOUNS


def _third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    if re.search("[^aeiou]y$", verb):
        return f"{verb[:-1]}ies"
    return f"{verb}es" if re.search("(?:s|sh|ch|x|o)$", verb) else f"{verb}s"


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
