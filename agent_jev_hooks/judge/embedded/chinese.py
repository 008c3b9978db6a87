"""Turn Chinese questions into statements. The word order stays, so only the asking words have to go."""

import re

from agent_jev_hooks.judge.embedded.language import SLOT

THIS_TEXT, LOW, HIGH = "这段话", "低", "高"

_ASKING = r"^请?(?:你|帮我)?(?:问|判断|评估|评价|确定|识别|分析)(?:一下)?[，：]?"
_WHICH = r"(?:以下|下列|下面)?(?:哪一?[个种类些项位]?|什么样的|什么|何种|怎么样|怎样|如何|多少|几|谁)"


def statement(question: str) -> str:
    """What a yes would assert: "这是不是广告？" gives "这是广告。"."""
    text = re.sub(r"(.{1,2}?)[不没]\1", r"\1", _bare(question))
    text = re.sub(r"([能可])否", r"\1", text).replace("是否为", "是").replace("是否", "").replace("有无", "有")
    return re.sub("(?:[吗么嘛呢]|与否|(?<=了)没有?)$", "", text) + "。"


def poles(question: str) -> tuple[str, str] | None:
    """The ends of the scale that a question asks about: "它有多紧急？" gives "它不紧急。" and "它很紧急。"."""
    text = _bare(question)
    if found := re.match(r"(.*?)(?:有多么?|多么|多(?![少个种]))(.+)", text):
        return f"{found[1]}不{found[2]}。", f"{found[1]}很{found[2]}。"
    if found := re.match(r"(?:(.*)的)?(.{2,}?)(?:程度|(?<![态速角])度)(?:如何|怎么样|怎样|是.*)?$", text):
        return f"{found[1] or '这'}不{found[2]}。", f"{found[1] or '这'}很{found[2]}。"
    return None


def frame(question: str) -> str:
    """A statement with a `SLOT` for the answer: "它属于哪个学科？" gives "它属于_学科。"."""
    text = _bare(question)
    if found := re.match(f"(.+?){_WHICH}(.{{0,4}})$", text):
        return f"{found[1]}{SLOT}{found[2]}。"
    return f"{question.strip()}{SLOT}"


def _bare(question: str) -> str:
    """Without a leading "请判断" or the closing mark."""
    return re.sub(_ASKING, "", question).rstrip("?？。.！!：: ")
