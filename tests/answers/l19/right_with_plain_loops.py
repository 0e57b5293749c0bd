"""Loops and flags, with copies of what is returned."""


async def greet(channel):
    versions = await probe(channel)
    may_be_older = versions is None
    for version in versions or []:
        if version == VERSION:
            return Server(channel, META)
        if version in OLDER:
            may_be_older = True
    if not may_be_older:
        raise ServerError("unknown versions")
    result = await channel.request("initialize", HELLO)
    if "protocolVersion" not in result or result["protocolVersion"] not in OLDER:
        raise ServerError("unknown version")
    await channel.notify("notifications/initialized")
    return Server(channel, {})


async def list_tools(server):
    page = await server.request("tools/list", {})
    tools, seen, pages = [], set(), 1
    while True:
        for each in tools_in(page):
            if each["name"] in seen:
                raise ServerError("twice")
            seen.add(each["name"])
            tools.append(dict(each))
        if "nextCursor" not in page or page["nextCursor"] is None:
            return tools
        if pages == MOST_PAGES:
            raise ServerError("endless")
        page = await server.request("tools/list", {"cursor": page["nextCursor"]})
        pages += 1


async def call_tool(server, name, arguments):
    result = await server.request("tools/call", {"name": name, "arguments": dict(arguments)})
    text = text_of(result)
    if result.get("isError") is True:
        raise ServerError(text)
    return text


def choose(listed, reviewed):
    chosen = []
    for name in reviewed:
        for each in listed:
            if each["name"] == name and pin_of(each) == reviewed[name]:
                chosen.append(dict(each))
                break
        else:
            raise ServerError(f"{name} has changed or gone")
    return chosen


def guard(tools, private, outward):
    names = [each.name for each in tools]
    strays = [name for name in list(private) + list(outward) if name not in names]
    if strays:
        raise ValueError("no such tools: " + ", ".join(strays))
    result = []
    for each in map(typed, tools):

        def rule(arguments, messages, own=each.needs_approval, leaves=each.name in outward):
            if leaves and [name for name in names_called(messages) if name in private]:
                return True
            if leaves and [message for message in messages if is_summary(message)]:
                return True
            return own if isinstance(own, bool) else own(arguments, messages)

        result.append(replace(each, needs_approval=rule))
    return result
