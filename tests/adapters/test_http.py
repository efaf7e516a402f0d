"""The `http` kind, against real servers on loopback."""

import contextlib
import json
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from bundles import contents, sealed
from support import BIN, environment, needs, needs_posix

SERVICE = Path(__file__).with_name("service.py")
URL = 'http = "http://127.0.0.1:{port}/"'
SERVE = f"serve = {json.dumps([sys.executable, str(SERVICE), '{port}'])}"
INVALID = {"verdict": "invalid"}
NODE_SERVICE = """
    import { createServer } from "node:http";
    createServer(async (request, response) => {
      let body = "";
      for await (const chunk of request.setEncoding("utf8")) body += chunk;
      const input = JSON.parse(body);
      if (input.throws) throw new RangeError("too far");
      while (input.spins);
      response.statusCode = input.status ?? 200;
      response.write(`{"type": "${request.headers["content-type"]}", `);
      response.end(`"path": "${request.url}", "input": ${body}}`);
    }).listen(process.env.PORT, "127.0.0.1");
"""


def configure(work, vectors, *lines):
    """`vectors` goes from an input to what is expected. None expects the input itself."""
    listed = [
        {"id": text, "input": text, "expected": {"output": text} if wanted is None else wanted}
        for text, wanted in vectors.items()
    ]
    work.suite("s.json", listed)
    table = "\n".join(['response = "text"', *lines])
    work.write("vecrun.toml", f'[suites.s]\npath = "s.json"\n[implementations.web]\n{table}\n')


def outcomes(run):
    return {
        name.removeprefix("s/"): (result.get("observed") or {}).get("error", result["status"])
        for name, result in run.results.items()
    }


def has_ended(pid):
    for _ in range(200):
        state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True).stdout
        if state.strip()[:1] in (b"", b"Z"):
            return True
        time.sleep(0.05)
    return False


@contextlib.contextmanager
def running(work):
    """The port of a service that the user started."""
    command = [sys.executable, SERVICE, "0"]
    with subprocess.Popen(command, cwd=work.path, stdout=subprocess.PIPE) as process:
        try:
            yield int(process.stdout.readline())
        finally:
            process.kill()


@contextlib.contextmanager
def refusing():
    """A port of ours on which nothing listens."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


@needs_posix
def test_a_clean_run_uses_one_connection_and_no_proxy(work):
    plain = {f"é{number}": None for number in range(300)}
    stated = {"status 400": INVALID, "status 422": INVALID, "status 201": {"output": "because"}}
    configure(work, plain | stated | {"type": {"output": "text/plain; charset=utf-8"}}, URL, SERVE)
    with refusing() as port:
        proxies = dict.fromkeys(["http_proxy", "HTTP_PROXY"], f"http://127.0.0.1:{port}")
        run = work.run(env=proxies | {"no_proxy": "", "NO_PROXY": ""})
    assert (run.code, run.report["summary"]["pass"]) == (0, 304), run
    requests = work.read("requests").splitlines()
    assert (len(requests), len({line.split()[0] for line in requests})) == (304, 1)
    [pid] = work.read("starts").split()
    assert has_ended(pid)


@needs_posix
def test_no_fault_passes_for_a_rejection_or_spoils_the_next_vector(work):
    faults = dict.fromkeys([f"status {n}" for n in (302, 307, 404, 500)], "crash")
    faults |= dict.fromkeys(["reset", "short", "headless", "garbage", "endless"], "protocol")
    faults |= {"drip": "timeout", "die": "crash"}
    vectors = {"close": None}
    for number, text in enumerate(faults):
        vectors |= {text: INVALID, f"after{number}": None}
    configure(work, vectors, URL, SERVE, "timeout = 2", "[limits]", "reply_bytes = 500_000")
    run = sealed(work, "bundle")
    assert outcomes(run) == dict.fromkeys(vectors, "pass") | faults
    assert (run.code, run.report["errors"]) == (1, [])
    assert run.results["s/status 404"]["observed"]["status"] == 404
    assert run.results["s/die"]["observed"]["status"] == 3
    assert "last words" in run.log
    # Only `reset` ends a reused connection before any answer, with the service still there.
    assert len(work.read("requests").splitlines()) == len(vectors) + 1
    assert work.read("requests").count("'reset'") == 2
    assert [has_ended(pid) for pid in work.read("starts").split()] == [True] * 3


def test_a_body_is_decompressed_and_then_held_to_the_limit(work):
    right = ["gzip", "members", "deflate", "raw", "both"]
    vectors = {f"packed {name} 1000": {"output": "x" * 1000} for name in right}
    broken = [f"packed {name} 9" for name in ("cut-gzip", "cut-deflate", "unpacked", "unknown")]
    large = [f"packed {name} {size}" for name in right for size in (1001, 5_000_000)]
    faults = dict.fromkeys(broken + large, "protocol")
    configure(
        work, vectors | {text: {} for text in faults}, URL, SERVE, "[limits]", "reply_bytes = 1000"
    )
    run = sealed(work, "bundle")
    assert outcomes(run) == dict.fromkeys(vectors, "pass") | faults
    assert all("reply_bytes" in json.dumps(run.results[f"s/{text}"]) for text in large)


def test_text_is_read_in_its_declared_charset(work):
    right = ["ISO-8859-1 latin-1", '"utf-16" utf-16', "UTF-8 utf-8", "binary utf-8"]
    wrong = {"latin-1 utf-8": "fail", "us-ascii utf-8": "protocol", "utf-8 latin-1": "protocol"}
    wanted = dict.fromkeys(right, "pass") | wrong
    configure(work, {f"charset {text}": {"output": "é"} for text in wanted}, URL, SERVE)
    assert list(outcomes(sealed(work, "bundle")).values()) == list(wanted.values())

    configure(work, {"charset latin-1 latin-1": {"output": "e9"}}, URL, SERVE)
    work.write("vecrun.toml", work.read("vecrun.toml").replace('"text"', '"hex"'))
    assert work.run().code == 0


def test_only_the_final_response_counts_and_it_must_be_whole_in_time(work):
    vectors = {f"interim {n}": {"output": "final"} for n in ("100", "103", "102 103 103")}
    vectors |= {"twice": None, "next": None}
    faults = {"hinted": "protocol", "interim 101": "protocol"}
    faults |= {"hints": "timeout", "trickle": "timeout"}
    configure(work, vectors | {text: {} for text in faults}, URL, SERVE, "timeout = 2")
    assert outcomes(work.run()) == dict.fromkeys(vectors, "pass") | faults
    assert len(work.read("requests").splitlines()) == len(vectors | faults)


def test_a_request_is_sent_again_only_if_a_reused_connection_ends_before_any_answer(work):
    vectors = {f"quiet {number}": None for number in range(5)}
    configure(work, {"reset": INVALID} | vectors, URL, SERVE)
    assert outcomes(work.run()) == {"reset": "protocol"} | dict.fromkeys(vectors, "pass")
    assert len(work.read("requests").splitlines()) == 6


def test_header_values_reach_no_report_or_bundle(work):
    vectors = {"authorized": {}, "repeat 401": {}, "repeat 400": {}, "repeat 200": None, "die": {}}
    headers = 'headers = { Authorization = "Bearer ${TOKEN}", X-Tenant = "tenant-of-mine" }'
    configure(work, vectors, URL, SERVE, headers)
    reports = ["--html", "r.html", "--junit", "r.xml", "--markdown", "r.md", "-v"]
    run = sealed(work, "bundle", *reports, env={"TOKEN": "t0ken-of-mine"})
    assert [name for name, status in run.statuses.items() if status == "pass"] == ["s/authorized"]
    assert run.results["s/repeat 200"]["observed"]["output"] == "(not recorded) (not recorded)"
    unset = work.run()
    assert "the header Authorization needs the variable TOKEN" in unset.log
    written = contents(work.path) | {"log": (run.log + unset.log).encode()}
    assert [name for name, content in written.items() if b"-of-mine" in content] == ["vecrun.toml"]


def test_a_vector_may_expect_a_headers_value(work):
    vectors = {"tenant": {"output": "tenant-of-mine"}, "type": {"output": "text/x-mine"}}
    headers = 'headers = { X-Tenant = "tenant-of-mine", content-type = "text/x-mine" }'
    configure(
        work, vectors | {"status 409": INVALID}, URL, SERVE, headers, "reject_statuses = [409]"
    )
    assert work.run().code == 0


@pytest.mark.slow
def test_a_blanked_output_is_neither_recorded_nor_met(work):
    headers = 'headers = { X-Tenant = "tenant-of-mine", Content-Type = "text/x-mine" }'
    configure(work, {"tenant": {"output": "(not recorded)"}}, URL, SERVE, headers)
    assert outcomes(sealed(work, "bundle")) == {"tenant": "protocol"}
    work.suite("s.json", [{"id": text, "input": text} for text in ("tenant", "type")])
    assert work.vecrun("record", "--implementation", "web", "--partial").code == 0
    recorded = [vector.get("expected") for vector in json.loads(work.read("s.json"))["vectors"]]
    assert [each and each["output"] for each in recorded] == [None, "text/x-mine"]


@pytest.mark.slow
def test_a_service_that_dies_after_its_last_answer_is_an_error_of_the_run(work):
    configure(work, {"regret": INVALID}, URL, SERVE)
    run = sealed(work, "bundle")
    assert (run.code, "exited with status 3" in run.log) == (1, True), run
    configure(work, {"close": None}, URL, SERVE)
    assert work.run().code == 0


def test_jobs_are_connections_to_one_service(work):
    configure(work, {f"meet {n}": {"output": "meet"} for n in range(3)}, URL, SERVE)
    assert work.run("--jobs", 3).code == 0
    assert len(work.read("starts").split()) == 1


@pytest.mark.slow
def test_replacing_a_hung_service_spoils_no_request_of_another_connection(work):
    vectors = {"hang": None} | {f"slow {n}": {"output": "slow"} for n in range(24)}
    configure(work, vectors, URL, SERVE, "timeout = 2")
    run = sealed(work, "bundle", "--jobs", 8)
    assert outcomes(run) == dict.fromkeys(vectors, "pass") | {"hang": "timeout"}
    assert (run.report["errors"], len(work.read("starts").split())) == ([], 2)


def test_a_refused_connection_is_said_once(work):
    configure(work, {"a": INVALID, "b": INVALID})
    work.write("vecrun.toml", "")
    with refusing() as port:
        run = work.run("s.json", "--http", f"http://127.0.0.1:{port}/?key=hidden")
    assert (run.code, outcomes(run)) == (1, {"a": "not_run", "b": "not_run"})
    [error] = run.report["errors"]
    assert "refused" in error
    assert "hidden" not in error


@needs_posix
@pytest.mark.slow
def test_a_service_that_ends_between_requests_is_an_error_of_the_run(work):
    vectors = {"a": None, "leave": None, "status 400": INVALID}
    configure(work, vectors, URL, SERVE)
    run = sealed(work, "served")
    assert (run.code, set(outcomes(run).values())) == (1, {"pass"})
    assert "exited with status 0 while it had no request" in run.log

    with running(work) as port:
        configure(work, vectors, URL.replace("{port}", str(port)))
        run = sealed(work, "running")
    assert list(outcomes(run).values()) == ["pass", "pass", "not_run"]
    assert (run.code, len(run.report["errors"])) == (1, 1)


@pytest.mark.slow
def test_a_stale_service_on_a_fixed_port_is_not_tested(work):
    with running(work) as port:
        configure(work, {"a": None}, *(t.replace("{port}", str(port)) for t in (URL, SERVE)))
        run = work.run()
    assert (run.code, outcomes(run)) == (1, {"a": "not_run"})
    assert "already listens" in run.log
    assert work.run().code == 0


@pytest.mark.slow
def test_a_service_that_cannot_start_is_said_once(work):
    scripts = {"exits": "exit('no database')", "deaf": "import time; time.sleep(60)"}
    tables = [
        f"[implementations.{name}]\n{URL}\nstart_timeout = {1 if name == 'deaf' else 30}\n"
        f"serve = {json.dumps([sys.executable, '-c', script, '{port}'])}"
        for name, script in scripts.items()
    ]
    absent = f'[implementations.absent]\n{URL}\nserve = ["./missing", "{{port}}"]\noptional = true'
    configure(
        work, {"a": INVALID, "b": INVALID}, URL, 'serve = ["./missing", "{port}"]', *tables, absent
    )
    run = work.run()
    assert (run.report["summary"]["fail"], run.report["summary"]["skip"]) == (6, 2)
    errors = run.report["errors"]
    said = ["was not found", "before it listened: no database", "within 1 s (start_timeout)"]
    assert [sum(text in error for error in errors) for text in said] == [1, 1, 1]


@needs_posix
@pytest.mark.slow
@pytest.mark.parametrize("ending", ["SIGINT", "SIGKILL"])
def test_the_service_is_stopped_however_the_run_ends(work, ending):
    script = f"trap '' TERM; {sys.executable} {SERVICE} {{port}} & wait"
    configure(
        work, {"hang": None}, URL, f"serve = {json.dumps(['sh', '-c', script])}", "timeout = 60"
    )
    with subprocess.Popen([BIN / "vecrun", "run"], cwd=work.path, env=environment()) as process:
        while not (work.path / "requests").exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(getattr(signal, ending))
    assert process.returncode != 0
    assert has_ended(work.read("starts").strip())


@needs("node")
def test_a_node_service_with_operations(work):
    work.write("server.mjs", NODE_SERVICE)
    echoed = {
        "type": "application/json",
        "path": "/v1/verify?x=%C3%A9",
        "input": {"a": "\U0001f600"},
    }
    vectors = [
        {"id": "throws", "input": {"throws": True}, "expected": INVALID},
        {"id": "spins", "input": {"spins": True}, "expected": INVALID},
        {"id": "echo", "input": echoed["input"], "expected": {"output": echoed}},
        {"id": "wrong", "input": {}, "expected": {"output": echoed}},
        {"id": "no", "input": {"status": 422}, "expected": INVALID},
        {"id": "other", "input": {}, "expected": {}, "operation": "sign"},
    ]
    url = 'http = "http://127.0.0.1:{port}/v1/{operation}?x=é"'
    keys = ['serve = ["node", "server.mjs"]', 'env = { PORT = "{port}" }', "timeout = 2"]
    configure(work, {}, url, *keys, 'operations = ["verify", "decode"]')
    work.write("vecrun.toml", work.read("vecrun.toml").replace('response = "text"', ""))
    work.suite("s.json", [{"operation": "verify"} | vector for vector in vectors])
    run = work.run()
    assert list(outcomes(run).values()) == ["crash", "timeout", "pass", "fail", "pass", "skip"], run
    assert run.results["s/throws"]["observed"]["type"] == "RangeError"


@needs("curl")
@pytest.mark.slow
def test_doctor_explain_and_pytest(work):
    header, env = 'headers = { Authorization = "Bearer ${TOKEN}" }', {"TOKEN": "t0ken-of-mine"}
    configure(work, {"a": None, "authorized": {}, "status 500": INVALID}, URL, SERVE, header)
    doctor = work.vecrun("doctor", env=env)
    assert (doctor.code, "it passes s/a" in doctor.log) == (0, True), doctor

    explained = work.vecrun("explain", "s/authorized", env=env)
    assert "HTTP 200" in explained.log
    assert "t0ken" not in explained.log
    [command] = [line for line in explained.stdout.splitlines() if "curl" in line]
    assert "HTTP/1.1 200" in work.command("sh", "-c", command, env=env).stdout

    tested = work.command("pytest", "-q", "vecrun.toml", env=env)
    assert (tested.code, "1 failed" in tested.log) == (1, True), tested
    assert all(map(has_ended, work.read("starts").split()))


@needs("openssl")
@pytest.mark.slow
def test_https_checks_the_certificate(work):
    request = "req -x509 -newkey ed25519 -nodes -keyout key.pem -out certificate.pem -subj /CN=test"
    assert (
        work.command("openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1").code
        == 0
    )
    configure(work, {"a": None, "b": None}, URL.replace("http:", "https:"), SERVE)
    assert work.run(env={"SSL_CERT_FILE": "certificate.pem"}).code == 0
    untrusted = work.run()
    assert (untrusted.code, "certificate verify failed" in untrusted.log) == (1, True), untrusted


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ([URL], "needs `serve`"),
        ([URL, 'serve = ["server"]'], "must be both in `http` and in `serve`"),
        (['http = "127.0.0.1:1/x"'], "must start with http://"),
        (['http = "http://me:hidden@127.0.0.1:1/"'], "Authorization header"),
        ([URL, SERVE, "reject_statuses = [200]"], "reject_statuses"),
        ([URL, SERVE, 'headers = { A = "hidden\\r\\nB: c" }'], "line break"),
        ([URL, SERVE, 'headers = { Content-Length = "3" }'], "cannot set Content-Length"),
        ([URL, SERVE, 'operations = ["a", "b"]'], "must hold {operation}"),
    ],
)
def test_a_bad_table_is_refused(work, lines, said):
    configure(work, {"a": None}, *lines)
    run = work.run()
    assert (run.code, said in run.log, "hidden" in run.log) == (1, True, False), run
