"""Turn Chinese questions into statements. The word order stays, so only the asking words have to go."""

import re

from agent_jev_hooks.judge.embedded.english import SLOT

_ASKING = r"^请?(?:你|帮我)?(?:问|判断|评估|评价|确定|识别|分析)(?:一下)?[，：]?"
_WHICH = r"(?:以下|下列|下面)?(?:哪一?[个种类些项位]?|什么样的|什么|何种|怎么样|怎样|如何|多少|几|谁)"


def statement(question: str) -> str:
    """What a yes would assert: "这是不是广告？" gives "这是广告。"."""
    text = re.sub(r"(.{1,2}?)[不没]\1", r"\1", _bare(question))
    text = re.sub(r"([能可])否", r"\1", text).replace("是否为", "是").replace("是否", "").replace("有无", "有")
    return re.sub("(?:[吗么嘛呢]|与否|(?<=了)没有?)$", "", text) + "。"


def quality(question: str) -> str | None:
    """The high end of the scale that a question asks about: "它有多紧急？" gives "它很紧急。"."""
    text = _bare(question)
    if found := re.match(r"(.*?)(?:有多么?|多么|多(?![少个种]))(.+)", text):
        return f"{found[1]}很{found[2]}。"
    if found := re.match(r"(?:(.*)的)?(.{2,}?)(?:程度|(?<![态速角])度)(?:如何|怎么样|怎样|是.*)?$", text):
        return f"{found[1] or '这'}很{found[2]}。"
    return None


def frame(question: str) -> str:
    """A statement with a `SLOT` for the answer: "它属于哪一类？" gives "它属于_。"."""
    text = _bare(question)
    if found := re.match(f"(.+?){_WHICH}(.{{0,4}})$", text):
        return f"{found[1]}{SLOT}。"
    return f"{question.strip()}{SLOT}"


def _bare(question: str) -> str:
    """The question itself, without the sentences around it or a leading "请判断"."""
    sentences = re.split(r"(?<=[。？?！])\s*(?=.)", " ".join(question.split()))
    text = next((sentence for sentence in sentences if sentence.endswith(("?", "？"))), sentences[0])
    return re.sub(_ASKING, "", text).rstrip("?？。.！!：: ")
