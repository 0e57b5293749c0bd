"""The self-made .venv, with a one-package lock that installs from a folder or from loopback."""

import json
import os
import shutil
import ssl
import subprocess
import sys
import sysconfig
import venv
from importlib.util import find_spec
from pathlib import Path

import pytest

from callcheck import ROOT, CallcheckError
from callcheck.setup import mirrors
from callcheck.setup.environment import PYTHON, pins
from callcheck.setup.installer import without_secrets
from tests.support.package_index import LOGIN, index, publish

UV = shutil.which("uv", path=sysconfig.get_path("scripts"))
needs_uv = pytest.mark.skipif(not UV, reason="this environment was made without uv")
# Those that docs/install.md names. PyYAML has no wheel for Python 3.11 on Windows on ARM.
PLATFORMS = [
    (f"{processor}-{system}", python)
    for system in ("apple-darwin", "pc-windows-msvc", "manylinux_2_28")
    for processor in ("x86_64", "aarch64")
    for python in ("3.11", "3.12", "3.13", "3.14")
    if (processor, system, python) != ("aarch64", "pc-windows-msvc", "3.11")
]


@pytest.fixture
def unset(monkeypatch):
    """None of this machine's own settings."""
    for name in list(os.environ):
        if name.upper().startswith(("PIP_", "UV_")) or name.upper().endswith(("_PROXY", "_BUNDLE")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)


@pytest.fixture
def wheels(tmp_path):
    publish(tmp_path / "wheels", "tinypackage", "1.0")
    return tmp_path / "wheels"


@pytest.fixture
def bare(course, unset, monkeypatch):
    """A course that needs a package which this Python lacks, and only reports where it runs."""
    if not UV:
        pytest.skip(needs_uv.kwargs["reason"])
    course.root = course.root.rename(course.root.with_name("[CS 101] 课程"))
    (course.root / "requirements.txt").write_text("tinypackage==1.0\n")
    (course.root / "pyproject.toml").write_text(
        'project.optional-dependencies.course = ["tinypackage"]'
    )
    run = "import sys, tinypackage\nrun = lambda arguments: print(sys.prefix, arguments) or 1\n"
    (course.root / "callcheck/commands/dispatch.py").write_text(run)
    monkeypatch.setenv("PATH", str(Path(UV).parent))
    monkeypatch.setenv("PIP_RETRIES", "0")
    return course


def installs(course, python=sys.executable, **env):
    """Whether a first run gets as far as the command. It must never show a password."""
    shutil.rmtree(course.root / ".venv", ignore_errors=True)
    result = course.verify(env=env, python=python)
    assert "s3cret" not in result.stdout + result.stderr
    assert "Traceback" not in result.stderr
    print(result.stderr)
    return result.stdout.strip() == f"{course.root / '.venv'} []"


def local(wheels):
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": (wheels / "tinypackage").as_uri()}


def test_an_install_that_fails_is_explained_redone_and_then_left_alone(bare):
    env = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "missing tinypackage"}
    failed = bare.verify("--json", env=env)
    assert failed.returncode == 2
    assert "tinypackage" in json.loads(failed.stdout)["error"]
    assert "run the same command again" in failed.stderr

    publish(bare.root, "tinypackage", "1.0")
    redone = bare.verify("l 01", env=env)
    assert "didn't finish" in redone.stderr
    assert (redone.returncode, redone.stdout.strip()) == (1, f"{bare.root / '.venv'} ['l 01']")
    assert bare.verify(env=env).stderr == ""

    publish(bare.root, "tinypackage", "2.0")
    (bare.root / "requirements.txt").write_text("tinypackage==2.0\n")
    assert "Ready" in bare.verify(env=env, python=bare.root / PYTHON.relative_to(ROOT)).stderr


@pytest.mark.parametrize("lost", ["RECORD", "METADATA"])
def test_an_interrupted_install_is_mended_and_keeps_what_the_learner_added(bare, wheels, lost):
    assert installs(bare, **local(wheels))
    [module] = (bare.root / ".venv").glob("[Ll]ib/**/tinypackage.py")
    (mine := module.with_name("mine.py")).touch()
    module.unlink()
    (module.with_name("tinypackage-1.0.dist-info") / lost).unlink()
    (bare.root / ".venv/callcheck-install").write_text("unfinished")
    assert "Ready" in bare.verify(env=local(wheels)).stderr
    assert module.exists() and mine.exists()


def test_nothing_is_written_outside_the_course_whatever_the_settings(bare, wheels, tmp_path):
    (away := tmp_path / "away").mkdir()
    (bare.root / "uv.toml").write_text(f"pip.target = '{away}'")
    env = dict.fromkeys(["PIP_TARGET", "HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"], str(away))
    env |= {"UV_SYSTEM_PYTHON": "1", "UV_PYTHON": sys.executable, "UV_LINK_MODE": "symlink"}
    assert installs(bare, **local(wheels), **env, UV_CONFIG_FILE="uv.toml")
    assert list(away.iterdir()) == []
    assert not (bare.root / ".venv/downloads").exists()


def test_a_package_is_compiled_only_once(bare, wheels):
    assert installs(bare, **local(wheels), PYTHONDONTWRITEBYTECODE="1")
    assert list((bare.root / ".venv").rglob("tinypackage.*.pyc"))


def test_a_mirror_is_used_past_extra_indexes_that_are_missing_down_or_stale(bare, wheels):
    publish(wheels / "stale", "tinypackage", "0.9")
    with index(wheels) as (host, _):
        url = f"http://{LOGIN}@{host}"
        (bare.root / "pip.conf").write_text(
            f"[global]\nindex-url = {url}\nextra-index-url =\n  {url}/down\n"
            f"  {(wheels / 'missing').as_uri()}\nfind-links = missing\nno-index = no\n"
        )
        assert installs(bare, PIP_CONFIG_FILE="pip.conf")
        assert installs(bare, PIP_INDEX_URL=url, PIP_EXTRA_INDEX_URL=f"{url}/stale")
        assert installs(bare, PIP_INDEX_URL=f"{url}/stale", PIP_EXTRA_INDEX_URL=url)
        assert installs(bare, PIP_INDEX_URL=f"{url}/down", UV_DEFAULT_INDEX=url)
        assert not installs(bare, PIP_INDEX_URL=f"{url}/down")
        assert not installs(bare, PIP_INDEX_URL=f"http://s3cret@{host}")


@pytest.mark.parametrize("has_pip", [True, False])
def test_uv_itself_comes_through_the_proxy_too(bare, wheels, tmp_path, has_pip):
    if not find_spec("pip" if has_pip else "ensurepip"):
        pytest.skip("this Python has no such pip")
    venv.create(tmp_path / "no pip", symlinks=os.name != "nt")
    python = sys.executable if has_pip else tmp_path / "no pip" / PYTHON.relative_to(ROOT / ".venv")
    publish(wheels, "uv", "1.0", program=Path(UV))
    (bare.root / "requirements.txt").write_text("tinypackage==1.0\nuv==1.0\n")
    with index(wheels) as (proxy, seen), index(wheels) as (mirror, direct):
        env = {"PIP_INDEX_URL": f"http://{mirror}", "PIP_PROXY": f"http://{LOGIN}@{proxy}"}
        assert installs(bare, python, PATH="", PIP_TARGET="elsewhere", **env)
    fetched = [path.split("/")[-2] for path in seen if path.endswith(".whl")]
    assert (fetched[0], set(fetched[1:]), direct) == ("uv", {"tinypackage"}, [])
    assert not (bare.root / "elsewhere").exists()


@pytest.mark.skipif(not (OPENSSL := shutil.which("openssl")), reason="it needs openssl")
def test_a_mirror_with_its_own_certificate_must_be_trusted(bare, wheels, tmp_path):
    def certificate(name, *options):
        command = [OPENSSL, "req", "-x509", "-nodes", "-newkey", "rsa:2048", "-subj", f"/CN={name}"]
        command += ["-keyout", f"{name}.key", "-out", f"{name}.pem", *options]
        if subprocess.run(command, cwd=tmp_path, capture_output=True).returncode:
            pytest.skip("this openssl is too old")

    certificate("school")
    leaf = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    certificate("mirror", "-CA", "school.pem", "-CAkey", "school.key", *leaf)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "mirror.pem", tmp_path / "mirror.key")
    with index(wheels, tls) as (host, _):
        url = f"https://{LOGIN}@{host}"
        assert not installs(bare, PIP_INDEX_URL=url)
        assert installs(bare, PIP_INDEX_URL=url, PIP_CERT=str(tmp_path / "school.pem"))
        assert installs(bare, PIP_INDEX_URL=url, PIP_TRUSTED_HOST=host)


@pytest.mark.skipif(sys.platform != "linux", reason="each system has its own folders")
def test_pips_settings_win_over_each_other_in_pips_order(unset, tmp_path, monkeypatch):
    files = {
        "xdg/pip": "[global]\nproxy = shared:1\ntimeout = 1\n[install]\nretries = 7",
        ".pip": "[global]\nproxy = old:1\ntrusted_host =\n a\n b:8\nretries = 1\ntarget = x",
        ".config/pip": "[global]\nproxy = u:50%25@own:1\n[download]\nproxy = other:1",
    }
    for folder, text in files.items():
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "pip.conf").write_text(text)
    monkeypatch.delenv("PIP_CONFIG_FILE")
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(tmp_path / "xdg"))
    monkeypatch.setenv("PIP_DEFAULT_TIMEOUT", "90.5")
    variables = mirrors.for_uv(mirrors.pip_settings())
    names = ("HTTPS_PROXY", "UV_INSECURE_HOST", "UV_HTTP_RETRIES", "UV_HTTP_TIMEOUT")
    assert [variables[name] for name in names] == ["http://u:50%25@own:1", "a b:8", "7", "91"]

    monkeypatch.setenv("UV_HTTP_TIMEOUT", "5")
    assert "UV_HTTP_TIMEOUT" not in mirrors.for_uv(mirrors.pip_settings())

    (tmp_path / ".pip/pip.conf").write_text(f"index-url = http://{LOGIN}@mirror")
    with pytest.raises(CallcheckError, match=r"\.pip/pip\.conf can't be read") as raised:
        mirrors.pip_settings()
    assert "s3cret" not in str(raised.value)


@pytest.mark.parametrize("url", ["//a:s3/c@ret@host/x", "//s3cret@host/x", "//host/x?key=s3cret"])
def test_an_address_is_shown_without_its_secret(url):
    shown = without_secrets(f"Failed to fetch https:{url} twice")
    assert shown.replace("****", "").replace("@", "").replace("?", "") == (
        "Failed to fetch https://host/x twice"
    )


@needs_uv
@pytest.mark.slow
@pytest.mark.parametrize(("platform", "python"), PLATFORMS)
def test_the_lock_has_wheels_for_every_platform_that_we_name(platform, python, tmp_path):
    command = [UV, "pip", "install", "--dry-run", "--only-binary=:all:", "-r", "requirements.txt"]
    command += ["--python-platform", platform, "--python-version", python]
    command += ["--python", sys.executable, "--target", tmp_path]
    env = os.environ | mirrors.for_uv(mirrors.pip_settings())
    result = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, without_secrets(result.stderr)


def test_too_old_a_python_is_told_so():
    pretend = "import runpy, sys; sys.version_info = (3, 9, 1)\n"
    pretend += "runpy.run_path('verify.py', {}, '__main__')"
    result = subprocess.run(
        [sys.executable, "-c", pretend], cwd=ROOT, capture_output=True, text=True
    )
    assert result.returncode == 2
    assert "needs Python 3.11 or newer, and this is Python 3.9" in result.stderr


def test_the_developers_lock_agrees_with_the_learners():
    developers = (ROOT / "requirements-dev.txt").read_text("utf-8")
    assert [
        name for name, version in pins().items() if f"{name}=={version}" not in developers
    ] == []
