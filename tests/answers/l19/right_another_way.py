"""Sets, recursion and a rule that is an object."""


async def greet(channel):
    versions = await probe(channel)
    shared = set(OLDER) if versions is None else set(versions) & {VERSION, *OLDER}
    if VERSION in shared:
        return Server(channel=channel, meta=dict(META))
    if shared:
        match await channel.request("initialize", dict(HELLO)):
            case {"protocolVersion": version} if version in OLDER:
                await channel.notify("notifications/initialized")
                return Server(channel, {})
    raise ServerError("no version in common")


async def list_tools(server):
    async def from_here(params, left):
        if not left:
            raise ServerError("too many pages")
        page = await server.request("tools/list", params)
        cursor, here = page.get("nextCursor"), tools_in(page)
        return here if cursor is None else here + await from_here({"cursor": cursor}, left - 1)

    tools = await from_here({}, MOST_PAGES)
    if len({each["name"] for each in tools}) < len(tools):
        raise ServerError("a name comes twice")
    return tools


async def call_tool(server, name, arguments):
    match await server.request("tools/call", {"arguments": arguments, "name": name}):
        case {"isError": True} as result:
            raise ServerError(f"{name} says: {text_of(result)}")
        case result:
            return text_of(result)


def choose(listed, reviewed):
    kept = [each for each in listed if reviewed.get(each["name"]) == pin_of(each)]
    if lost := set(reviewed) - {each["name"] for each in kept}:
        raise ServerError("review these again: " + ", ".join(sorted(lost)))
    return sorted(kept, key=lambda each: list(reviewed).index(each["name"]))


class Rule:
    def __init__(self, private, earlier):
        self.private, self.earlier = frozenset(private), earlier

    def __call__(self, arguments, messages):
        if self.earlier and self.earlier(arguments, messages):
            return True
        return any(is_summary(each) or self.private & names_called([each]) for each in messages)


def guard(tools, private, outward):
    found = {each.name: typed(each) for each in tools}
    for name in [*private, *outward]:
        if name not in found:
            raise ValueError(name)
    for name in set(outward):
        if (earlier := found[name].needs_approval) is not True:
            found[name] = typed(found[name], needs_approval=Rule(private, earlier))
    return list(found.values())
