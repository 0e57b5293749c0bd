"""A picture of a trajectory: one row an event."""

import json
from collections.abc import Sequence
from typing import Any

from callcheck.notebook.views import Html, badge, code_block, table

TONES = {"call": "warn", "result": "good", "final": "info"}


def timeline(events: Sequence[dict[str, Any]]) -> Html:
    def row(event: dict[str, Any]) -> list[Html]:
        rest = {name: value for name, value in event.items() if name != "kind"}
        fields = json.dumps(rest, ensure_ascii=False)[1:-1]
        return [badge(event["kind"], TONES[event["kind"]]), code_block(fields)]

    return table(map(row, events))
