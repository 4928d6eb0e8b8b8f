"""What the libraries' calls mean to a program that is being followed."""

import re
from collections.abc import Iterable
from functools import partial

from engine.source.python.expressions import Expressions
from engine.source.python.relevance import imports_by_name
from engine.source.python.values import Arguments, Function, Instance, Made, Native, Unknown, Value, name_of
from engine.source.servers import Server

_SERVER_CLASSES = ("FastMCP", "MCPServer", "McpServer")
_LOW_LEVEL = re.compile(r"mcp\.server\.(?:lowlevel\.)?(?:server\.)?Server")
_GENERATED = re.compile(r"(?:\w+\.)*(?:FastMCP\.(?:from_\w+|as_proxy)|create_proxy|FastMCPProxy|FastMCPOpenAPI)")
_LISTED = re.compile(r"mcp(?:_types)?\.(?:types\.)?Resource(?:Template)?")
_HARMLESS = {"mcp", "mcp_types", "fastmcp", "pydantic", "pydantic_core", "typing_extensions", "annotated_types"}
_HARMLESS |= {"anyio", "starlette", "fastapi", "uvicorn"}
_IN_EVERY_RELEASE = re.compile(r"mcp\.(?:types|server(?:\.(?:fastmcp|mcpserver|stdio)(?:\.server)?)?)|fastmcp\.\w+")
"""Of a major version. Which of those a server's imports are for is decided apart."""

_DECLARES = re.compile(
    r"\.resource[(,)]|add_resource|add_template|Resource(?:Template)?\(\s*(?:uri|name)|UriTemplate|_resource_manager"
    r"|@[\w.]*[rR]esource\w*\(|read_resource\(\)"
)
_DECLARES_WORDS = ("esource", "emplate")
_SETS_UP = re.compile(
    r"(?:FastMCP|MCPServer|McpServer)(?:\(| as |\.from_|\.as_proxy|(?:\[.*\]|, .*)?\):)|import_server\(|create_proxy\("
)
_SETS_UP_WORDS = ("FastMCP", "MCPServer", "McpServer", "import_server", "create_proxy")
_USES_A_SERVER = re.compile(
    r"\.run(?:_(?:stdio|http|sse|streamable)\w*|_async)?\((?:\)|\s*transport|show_)"
    r"|\.(?:mount|add_middleware|add_transform|add_provider|http_app|streamable_http_app|sse_app)\("
)
_INTO_THE_NEXT_LINE = 80
_ONLY_FOR_TOOLS = r"\.(?:tool|prompt|add_tool|add_prompt|custom_route|completion|name|settings|instructions)\b"


def _found_near(words: Iterable[str], pattern: re.Pattern[str], text: str) -> bool:
    """Search only from the lines that hold a word, since plain words are found much faster."""
    for word in words:
        at = text.find(word)
        while at >= 0:
            start, end = text.rfind("\n", 0, at) + 1, text.find("\n", at)
            if end < 0:
                end = len(text)
            if pattern.search(text, start, end + _INTO_THE_NEXT_LINE):
                return True
            at = text.find(word, end)
    return False


def declares(text: str) -> bool:
    """Tell whether code may declare a resource."""
    return _found_near(_DECLARES_WORDS, _DECLARES, text)


def matters(text: str) -> bool:
    return declares(text) or _found_near(_SETS_UP_WORDS, _SETS_UP, text)


class Recogniser:
    def __init__(self, machine: Expressions) -> None:
        self._machine = machine
        self.servers: list[Server] = []
        self.out_of_sight: dict[tuple[str, str], Server] = {}
        """What resources are registered on where that is not known to be one of `servers`, by its file and name."""
        self.low_level: Server | None = None

    def matters(self, text: str) -> bool:
        return matters(text) or imports_by_name(text) or bool(_USES_A_SERVER.search(text))

    def declares(self, text: str) -> bool:
        return declares(text)

    def may_change(self, text: str, name: str) -> bool:
        """The library's own package may have the same name, and the name may be a word in a comment."""
        use = rf"(?<![\w.]){name}(?!{_ONLY_FOR_TOOLS})(?:\.\w+(?:\.\w+)*(?:\(| *=)|[,)])"
        lines = (
            line
            for line in text.split("\n")
            if name in line and not line.lstrip().startswith(("from ", "import ", "#"))
        )
        return any(re.search(use, line) for line in lines)

    def depends_on_the_release(self, module: str) -> bool:
        return module.startswith(("mcp.", "fastmcp.")) and not _IN_EVERY_RELEASE.fullmatch(module)

    def is_harmless(self, name: str) -> bool:
        return name.partition(".")[0] in _HARMLESS or name.rpartition(".")[2] in ("ResourceSecurity", "Field")

    def of_call(self, name: str, arguments: Arguments, subclass: Instance | None) -> Value:
        owner, _, last = name.rpartition(".")
        if last in _SERVER_CLASSES or _GENERATED.fullmatch(name):
            self.servers.append(server := Server(self._machine, name, arguments, subclass))
            if last not in _SERVER_CLASSES:
                server.interfere("anything", f"{last}() makes resources that are not in the source")
            return server
        if last == "resource" and owner and owner.rpartition(".")[2] != "resources":
            return self._unseen(owner, "").attribute(last).call(arguments)  # type: ignore[attr-defined]
        if _LOW_LEVEL.fullmatch(name):
            self._low_level(name).arguments = arguments
        elif name.endswith("UriTemplate.parse"):
            self._low_level(name).register("parsed", arguments.get("template", 0), Arguments())
        elif _LISTED.fullmatch(name):
            uri = arguments.get("uri", None, arguments.get("uri_template", None, arguments.get("uriTemplate")))
            self._low_level(name).register("listed", Unknown("its URI") if uri is None else uri, Arguments())
        return None

    def of_method(self, owner: Value, name: str) -> Value:
        if name in ("resource", "add_template") or (name == "add_resource" and not isinstance(owner, Made)):
            maker = owner.maker if isinstance(owner, Made) else ""
            return self._unseen(name_of(owner), maker).attribute(name)
        if name in ("disable", "enable") and isinstance(owner, Function):
            return Native(partial(self._switched, owner, name))
        return None

    def _switched(self, handler: Function, how: str, _: Arguments) -> None:
        for server in (each for each in self.servers if handler in each.handlers):
            server.interfere("anything", f"what {handler.name}.{how}() does is not followed")

    def _unseen(self, name: str, maker: str) -> Server:
        key = self._machine.place.file, name
        if key not in self.out_of_sight:
            self.out_of_sight[key] = Server(self._machine, maker, None)
            if not maker:
                self.out_of_sight[key].christen(name.rpartition(".")[2])
                self.out_of_sight[key].is_a_parameter = name.isidentifier()
        return self.out_of_sight[key]

    def _low_level(self, maker: str) -> Server:
        self.low_level = self.low_level or Server(self._machine, maker, None)
        return self.low_level
