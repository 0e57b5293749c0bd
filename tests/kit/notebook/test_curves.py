from xml.etree import ElementTree

from callcheck.notebook import curves


def test_the_chart_is_an_image_in_which_text_stays_text_and_labels_stay_apart(monkeypatch):
    shown = {}
    monkeypatch.setattr(curves, "display", lambda bundle, raw: shown.update(bundle))
    line = [(1.0, 0.9, 1.0), (0.5, 0.25, 0.75)]
    curves.curves({"<b>提示 & co": {"pass@k": line, "pass^k": line}}, "<i>")
    image = ElementTree.fromstring(shown["image/svg+xml"])
    heights = {text.text: int(text.get("y")) for text in image.findall(".//{*}text")}
    assert heights["<b>提示 & co"] < heights["100%"]
    assert heights["pass@k 50%"] == (heights["0%"] + heights["100%"]) / 2
    assert heights["pass^k 50%"] - heights["pass@k 50%"] >= 13
