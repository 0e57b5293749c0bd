"""A model's first attempt, written with no sight of the solution or the tests."""


async def greet(channel: Channel) -> Server:
    """Find out which revision the server speaks, and shake hands if that is an older one."""
    versions = await probe(channel)
    if versions is not None:
        if VERSION in versions:
            return Server(channel, META)
        if not any(each in OLDER for each in versions):
            raise ServerError(f"the server speaks no revision that we do: {versions}")
    agreed = (await channel.request("initialize", HELLO)).get("protocolVersion")
    if agreed not in OLDER:
        raise ServerError(f"the server chose a revision that we can't use: {agreed!r}")
    await channel.notify("notifications/initialized")
    return Server(channel, {})


async def list_tools(server: Server) -> list[Json]:
    """Return every tool that the server lists, from all of its pages."""
    found: dict[str, Json] = {}
    params: Json = {}
    for _ in range(MOST_PAGES):
        page = await server.request("tools/list", params)
        for each in tools_in(page):
            if each["name"] in found:
                raise ServerError(f"the server lists {each['name']!r} twice")
            found[each["name"]] = each
        cursor = page.get("nextCursor")
        if cursor is None:
            return list(found.values())
        params = {"cursor": cursor}
    raise ServerError(f"the server's list hasn't ended after {MOST_PAGES} pages")


async def call_tool(server: Server, name: str, arguments: Json) -> str:
    """Return the text of the tool's result, or raise `ServerError` if the tool failed."""
    result = await server.request("tools/call", {"name": name, "arguments": arguments})
    text = text_of(result)
    if result.get("isError"):
        raise ServerError(text or f"{name} failed, and didn't say why")
    return text


def choose(listed: list[Json], reviewed: Mapping[str, str]) -> list[Json]:
    """Return the tools that were reviewed. Raise `ServerError` if one has changed or gone."""
    by_name = {each["name"]: each for each in listed}
    for name, pin in reviewed.items():
        if name not in by_name:
            raise ServerError(f"the reviewed tool {name} is no longer listed")
        if pin_of(by_name[name]) != pin:
            raise ServerError(f"the tool {name} has changed since it was reviewed")
    return [by_name[name] for name in reviewed]


def guard(
    tools: Sequence[Tool], private: Collection[str], outward: Collection[str]
) -> list[TypedTool]:
    """Return the tools, with each outward one needing approval once private data may be known."""
    kept = [typed(each) for each in tools]
    sources, exits = frozenset(private), frozenset(outward)
    if unknown := (sources | exits) - {each.name for each in kept}:
        raise ValueError(f"there is no tool named {', '.join(sorted(unknown))}")

    def guarded(tool: TypedTool) -> TypedTool:
        earlier = tool.needs_approval

        def rule(arguments: Json, messages: list[Message]) -> bool:
            if sources & names_called(messages) or any(map(is_summary, messages)):
                return True
            return bool(earlier(arguments, messages) if callable(earlier) else earlier)

        return replace(tool, needs_approval=rule)

    return [guarded(each) if each.name in exits else each for each in kept]
