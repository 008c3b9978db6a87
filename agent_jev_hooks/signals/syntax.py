"""Flatten a shell script's syntax tree into its simple commands, in the order that they run.

The grammar groups operators and redirects loosely (`a && b > f` hangs the redirect on the whole list), so this reads
the tree as a stream: an operator or a redirect belongs to the command that came last.
"""

from __future__ import annotations

import re
import time
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterable

    from tree_sitter import Language, Node, Parser

PARSE_SECONDS = 0.25
"""The grammar's error recovery is quadratic on some malformed input. Past this much CPU time it is abandoned."""
MAX_PIPELINE = 1000
"""Recovery from an error at the end of a long pipeline is quadratic too, and cannot be interrupted."""
_CHUNK = 2048
_BARE = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 _-./:@=,&|>")
_KEYWORDS = {"if", "then", "elif", "else", "fi", "for", "select", "while", "until", "do", "done", "case", "esac"}
_KEYWORDS |= {"function", "declare", "typeset", "export", "readonly", "local", "unset", "unsetenv"}
_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&"}
_SUBSTITUTIONS = {"command_substitution", "process_substitution"}
_WRITES = {">", ">>", "&>", "&>>", ">|", ">&"}
_PLAIN = {"word", "number", "raw_string", "ansi_c_string", "string_content", "simple_expansion", "comment"}


class Simple:
    """A simple command as written."""

    def __init__(self, words: Iterable[str] = (), text: str = "") -> None:
        self.words, self.text = list(words), text
        self.assignments: list[str] = []
        self.writes: list[str] = []
        self.stdin, self.operator = "", ";"


def simple_commands(script: str) -> list[Simple]:
    return _plainly(script) or _by_grammar(script)


def _plainly(script: str) -> list[Simple]:
    """The commands of a line of bare words, `&&` and `|`; else none. Most lines so spare a new worker the grammar."""
    if not _BARE.issuperset(script):
        return []
    pieces = re.split(r" (&&|\|) ", script)
    found = []
    for piece, operator in zip(pieces[::2], [*pieces[1::2], ";"], strict=True):
        text = piece.removesuffix(" 2>&1")
        words = text.split(" ")
        if not all(words) or words[0] in _KEYWORDS or "=" in words[0] or not {*"&|>"}.isdisjoint(text):
            return []
        found.append(Simple(words, text))
        found[-1].operator = operator
    return found


def _by_grammar(script: str) -> list[Simple]:
    if "<<" in script:  # The grammar drops a lone dash before a here-document, as in `kubectl apply -f - <<EOF`.
        script = re.sub(r" -(?= (?:2>&1 )?<<)", " '-'", script)
    root = _tree(script)
    if root is not None and root.has_error and "<<" in script:
        # The grammar rejects `<<EOF 2>&1 | tail`, and takes the same redirects the other way round.
        root = _tree(re.sub(r"""(<<-? ?['"]?\w{1,40}['"]?) (2>&1|2>/dev/null)""", r"\2 \1", script))
    return _roughly(script) if root is None else _Walk().run(root)


@cache
def _language() -> Language:
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _tree(script: str) -> Node | None:
    """None if the parser gave up. A parser is cheap to make, so threads need not share one."""
    from tree_sitter import Parser

    source = script.replace("\r\n", "\n").encode(errors="replace") + b"\n"
    parser = Parser(_language())
    if len(source) > _CHUNK and (_longest_pipeline(source) > MAX_PIPELINE or not _parses_in_time(parser, source)):
        return None
    return parser.parse(source).root_node


def _longest_pipeline(source: bytes) -> int:
    """At most how many `|` one pipeline has. A line that starts with one is a row of a table, and continues none."""
    return max(line.count(b"|") for line in re.sub(rb"(?<=[|\\])\n(?!\|)", b"", source).split(b"\n"))


def _parses_in_time(parser: Parser, source: bytes) -> bool:
    """A trial run, whose input ends early once time is up."""
    deadline = time.thread_time() + PARSE_SECONDS
    parser.parse(lambda offset, _: source[offset : offset + _CHUNK] if time.thread_time() < deadline else b"")
    return time.thread_time() < deadline


def _roughly(script: str) -> list[Simple]:
    """Split at every operator, quoted or not: a guard then sees too many commands rather than too few."""
    pieces = dict.fromkeys(piece.strip() for piece in re.split(r"[\n;&|()`]+", script))
    return [Simple([word.strip("'\"") for word in piece.split()], text=piece) for piece in pieces if piece]


class _Walk:
    """One pass over a tree, on an explicit stack because scripts can nest deeper than Python recurses."""

    def __init__(self) -> None:
        self.found: list[Simple] = []
        self.last = Simple()
        self.reader = self.last  # The command that the next here-document feeds.
        self.stack: list[Node | tuple[str, Simple]] = []

    def run(self, root: Node) -> list[Simple]:
        self.stack.append(root)
        while self.stack:
            item = self.stack.pop()
            if not isinstance(item, tuple):
                self.visit(item)
            elif item[0] == "run":
                self.found.append(item[1])
                self.last = item[1]
            else:  # A substitution has ended: its output is consumed, as by a pipe.
                if self.last is not item[1]:
                    self.last.operator = "|"
                self.last = item[1]
        return self.found

    def visit(self, node: Node) -> None:
        kind = node.type
        if kind in _PLAIN:
            return
        if kind in _OPERATORS:
            self.last.operator = _OPERATORS[kind]
            return
        children = node.children
        if kind == "command":
            children = self.command(node)
        elif kind in ("test_command", "declaration_command", "unset_command", "variable_assignment"):
            children = self.builtin(node)
        elif kind == "redirected_statement" and node.child_by_field_name("body") is None:
            self.last = Simple(text=_text(node))
            self.found.append(self.last)
        elif kind in ("file_redirect", "herestring_redirect"):
            _redirect(node, self.last)
        elif kind == "heredoc_start":
            self.reader = self.last
        elif kind == "heredoc_redirect":
            self.last.words += map(_unquote, node.children_by_field_name("argument"))
        elif kind == "heredoc_body":
            self.reader.stdin = _text(node)
        elif kind in _SUBSTITUTIONS:
            self.stack.append(("resume", self.last))
        elif kind in ("binary_expression", "case_item", "expansion"):
            children = node.named_children  # Their `|` and `&&` join no commands.
        self.stack += reversed(children)

    def command(self, node: Node) -> list[Node]:
        """Queue a command behind the substitutions in its words, and return the nodes that may hold those."""
        simple = Simple(text=_text(node))
        inner = []
        for child in node.named_children:
            kind = child.type
            if kind == "variable_assignment":
                simple.assignments.append(_assignment(child))
            elif kind.endswith("_redirect"):
                _redirect(child, simple)
            elif kind != "comment":
                simple.words.append(_unquote(child))
            if kind not in _PLAIN:
                inner += [child] if kind in _SUBSTITUTIONS else child.named_children
        self.stack.append(("run", simple))
        return inner

    def builtin(self, node: Node) -> list[Node]:
        """Queue a test, a declaration or a bare assignment, which the grammar does not call commands."""
        simple = Simple(text=_text(node))
        parts = [node] if node.type == "variable_assignment" else node.children
        simple.assignments = [_assignment(part) for part in parts if part.type == "variable_assignment"]
        if node.type != "variable_assignment":
            simple.words = [_assignment(p) if p.type == "variable_assignment" else _unquote(p) for p in parts]
        self.stack.append(("run", simple))
        return [n for part in parts for n in (part.named_children if part.type == "variable_assignment" else [part])]


def _redirect(node: Node, simple: Simple) -> None:
    if node.type == "herestring_redirect":
        simple.stdin = _unquote(node.children[-1])
    elif targets := [_unquote(target) for target in node.children_by_field_name("destination")]:
        simple.words += targets[1:]  # The grammar files the arguments after a redirect under it.
        target = targets[0]
        is_stream = target.isdigit() or target in ("-", "/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty")
        if not is_stream and not target.startswith(">(") and any(child.type in _WRITES for child in node.children):
            simple.writes.append(target)


def _assignment(node: Node) -> str:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    return f"{_text(name) if name else ''}={_unquote(value) if value else ''}"


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _unquote(node: Node) -> str:
    """A word without its quotes and escapes. Variables, globs and substitutions stay as written."""
    kind = node.type
    if kind in ("command_name", "concatenation"):
        return "".join(map(_unquote, node.children))
    text = _text(node)
    if kind == "raw_string":
        return text[1:-1]
    if kind == "ansi_c_string":
        return re.sub(r"\\(.)", lambda match: {"n": "\n", "t": "\t"}.get(match[1], match[1]), text[2:-1])
    if kind == "string":
        return re.sub(r'\\(?:([$`"\\])|\n)', r"\1", text[1:-1]) if "\\" in text else text[1:-1]
    if kind == "word" and "\\" in text and not re.match(r"[A-Za-z]:\\|\.\.?\\\w", text):  # Not a Windows path.
        return re.sub(r"\\(.)", r"\1", text)
    return text
