from ua_parser import parse_user_agent


def parse(header):
    agent = parse_user_agent(header)
    parts = {part: agent and getattr(agent, part) for part in ("major", "minor", "patch")}
    return {"family": agent.family if agent else "Other", **parts}
