"""Check lesson 13's loss mask against a real tokenizer and its chat template.

    python -m pip install "tokenizers<1" jinja2    (version 1.0 gives no offsets)
    python -m tools.check_mask FOLDER [--mine]

FOLDER holds tokenizer.json and tokenizer_config.json, as HuggingFaceTB/SmolLM2-1.7B-Instruct ships
them. That model's template knows no tools, so calls, results and the list of tools are written into
the messages' text first. Nothing else in the course needs these files or packages.
"""

import importlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from lessons.worlds.samples import example_runs
from lessons.worlds.stock import GET_STOCK, Case, grid, run_policy
from tools.command import parser_for

Message = dict[str, Any]


def runs() -> Iterator[tuple[str, tuple[Any, ...]]]:
    yield from example_runs().items()
    other_scripts = Case({"杭州": 1, "İzmir 🙂": 9}, sku='"发票" `x`')
    for name, case in (grid() | {"other_scripts": other_scripts}).items():
        yield name, (case.prompt, [GET_STOCK], run_policy(case))


def as_messages(sample: dict[str, Any]) -> list[Message]:
    """The sample with only roles and text. It borrows nothing from the lesson's own template."""
    messages = []
    for message in sample["messages"]:
        role, content = message["role"], message.get("content")
        if role == "system":
            content += f"\n<tools>{json.dumps(sample['tools'], ensure_ascii=False)}</tools>"
        elif role == "tool":
            role, content = "user", f"<tool_response>{content}</tool_response>"
        elif calls := message.get("tool_calls"):
            form = '{{"name": "{name}", "arguments": {arguments}}}'
            content = f"<tool_call>[{', '.join(form.format(**c['function']) for c in calls)}]"
            content += "</tool_call>"
        messages.append({"role": role, "content": content})
    return messages


class Model:
    """A tokenizer folder: the real chat template, and the real tokens."""

    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "tokenizer_config.json").read_text("utf-8"))
        sandbox = importlib.import_module("jinja2.sandbox").ImmutableSandboxedEnvironment
        self.template = sandbox(trim_blocks=True).from_string(config["chat_template"])
        self.end = config["eos_token"]
        described = (folder / "tokenizer.json").read_text("utf-8")
        self.tokenizer = importlib.import_module("tokenizers").Tokenizer.from_str(described)
        if not hasattr(self.tokenizer, "encode"):
            raise ImportError("This version of tokenizers gives no offsets")

    def text(self, messages: list[Message], prompting: bool = False) -> str:
        return str(self.template.render(messages=messages, add_generation_prompt=prompting))

    def encode(self, text: str) -> Any:
        return self.tokenizer.encode(text, add_special_tokens=False)


def fault(code: ModuleType, model: Model, sample: dict[str, Any], mask: list[bool]) -> str | None:
    """An action's tokens are those that the model would generate after its prompt, and no more."""
    messages, text = as_messages(sample), code.as_text(sample)
    if text != model.text(messages).rstrip("\n"):
        return "the text isn't what this model's template gives"
    ids = model.encode(text).ids
    expected = [False] * len(ids)
    for index, message in enumerate(sample["messages"]):
        if message.get("weight"):
            prompt = model.encode(model.text(messages[:index], prompting=True)).ids
            action = model.encode(messages[index]["content"] + model.end).ids
            if ids[: len(prompt + action)] != prompt + action:
                return f"message {index} has other tokens in training than when it is generated"
            expected[len(prompt) : len(prompt + action)] = [True] * len(action)
    return None if mask == expected else "the mask isn't exactly the assistant's tokens"


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mine", action="store_true", help="check starter/, not solution/")
    args = parser.parse_args()
    try:
        model = Model(args.folder)
    except ImportError as error:
        sys.exit(f'{error}. Run: python -m pip install "tokenizers<1" jinja2')
    except (OSError, ValueError, KeyError) as error:
        sys.exit(f"{args.folder} isn't a tokenizer folder with a chat template: {error}")
    code = importlib.import_module(f"{'starter' if args.mine else 'solution'}.l13_training_data")
    masks = []
    for name, run in runs():
        try:
            sample = code.make_sample(*run)
            masks.append(code.loss_mask(sample, lambda text: model.encode(text).offsets))
        except NotImplementedError:
            sys.exit("Finish lessons 11 and 13 first, or leave out --mine.")
        if found := fault(code, model, sample, masks[-1]):
            sys.exit(f"{name}: {found}")
    learned, total = sum(map(sum, masks)), sum(map(len, masks))
    print(
        f"{len(masks)} samples, {total} tokens: the {learned} with loss are exactly the actions'."
    )


if __name__ == "__main__":
    main()
