"""Text that code is tempted to trim, tidy or take for a repeat, and a size past the usual caps."""

MANY = 1_001
LONG = " ".join(map(str, range(20_000)))  # over 100,000 characters, and no part like another
TEXTS = ["", " ", "\u3000Two  lines\r\n\n", 'Ｅ\u0301 "发票" \\n', '{"error":  "x"}', LONG]
PIECES = [  # Each list is one text, as a stream might cut it up.
    [" "],
    ["\n", " a ", "\u3000", "\r\n", "\n"],
    ["ha", "ha", "ha"],
    ["a", "ab", "abc", "c"],
    ["{}", '{ "b":1.0,', '"a":"\\u00', 'e9"}', "{}"],
    ['{"a": 1}', '{"a": 1}'],
    ['{ "b":1.0,', '"a":"é"}'],
    ["0", "null", "None", "[DONE]"],
    ["\ufeffＥ", "\u0301", "\u200b", "发票", "\0\x1b[0m", "\ud83d"],
    ["<think>", "Hm", "</think>", "```json\n", "{}", "\n```"],
    [LONG, "."],
]
