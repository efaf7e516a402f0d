#!/bin/bash
# The commands with which vecrun 1.1.0 made the files beside this one. They are never made again.
set -u
[ "$(vecrun --version)" = "vecrun 1.1.0" ] || exit 1
stored=$(cd "$(dirname "$0")" && pwd)
mkdir /tmp/doubler "$stored"/{bundles,reports} && cp -r "$stored"/project/. /tmp/doubler || exit 1
cd /tmp/doubler && mkdir out reports || exit 1
export DOUBLER_SIGN=1 DOUBLER_TOKEN=made-up-token

bundle() {
  vecrun "${@:2}" --out "out/$1"
  vecrun pack "out/$1" "$stored/bundles/$1.zip" --config "$stored/project/plug-in.toml"
}

cp handwritten-gaps.toml known-gaps.toml
vecrun gaps accept --reason "Not written yet"
cp known-gaps.toml "$stored/project"

bundle python run --implementation function --json reports/python.json
bundle stream run --implementation stream
bundle exec run --implementation command
bundle several run --json reports/several.json
bundle allow-gaps run --implementation function --allow-gaps
bundle exclude-tag run --implementation function --exclude-tag fatal --json reports/exclude-tag.json
bundle id run --implementation function --id sums/one --id sums/wrong
bundle shard-1 run --shard 1/2 --json reports/shard-1.json
bundle shard-2 run --shard 2/2 --json reports/shard-2.json
vecrun merge reports/shard-{1,2}.json --json reports/merged.json
vecrun compare out/python out/stream --json "$stored/comparison.json"
vecrun site reports/python.json out/stream --out "$stored/site"

# The other runs have no known gaps unless they name some, and rely on the defaults of 1.1.
rm known-gaps.toml vecrun.toml
config() { printf '%s\n' "$@" > vecrun.toml; }
suite() { echo "suites.$1.path = '$1.json'"; }
python_function() { echo "implementations.$1 = { python = 'adapter.py:$2'${3:+, $3} }"; }
rejects="rejects = ['ValueError']"
plain=$(python_function plain double "$rejects, unsupported = ['NotImplementedError']")
echo=$(python_function echo echo)
serve="serve = ['python', 'service.py', '{port}']"
close="tolerances.close = { absolute = 0.001, rationale = 'Three decimals' }"
doubted="[suites.doubted]
path = 'doubted.json'
format = 'json'
cases = 'tests'
id = 'case.name'
input = { n = 'case.n' }
expect = [{ when = 'case.failure', verdict = 'invalid' }, { verdict = 'valid' }]"

bundle path run easy.json --python adapter.py:double --rejects ValueError
bundle envelope run builtin:envelope --python vecrun.envelope:handle --returns reply
bundle pyproject run --config packaged/pyproject.toml
bundle plug-in run --config plug-in.toml

config "$(suite sums)" "$plain"
bundle failures run --json reports/failures.json
bundle fail-fast run --fail-fast
bundle expiring-gaps run --gaps expiring-gaps.toml

config "$(suite easy)" "$plain"
bundle stale-gaps run --gaps stale-gaps.toml --json reports/stale-gaps.json
bundle stale-gaps-strict run --gaps stale-gaps.toml --strict

config "$(suite easy)" "$(suite sums)" "$plain"
bundle one-suite run --suite easy
bundle path-of-a-suite run easy.json

config "$(suite easy)" "implementations.tool.exec = ['python', 'adapter.py', 'exec', '1']"
bundle exec-default-codes run

config "$(suite mixed)" "implementations.length.exec = ['python', 'adapter.py', 'length']"
bundle exec-mixed-inputs run

config "$(suite sums)" "[implementations.service]" "http = 'http://127.0.0.1:{port}/double'" \
  "$serve" 'headers = { Authorization = "Bearer ${DOUBLER_TOKEN}" }'
bundle http run

config "$(suite easy)" "[implementations.service]" "http = 'http://127.0.0.1:{port}/traceback'" "$serve"
bundle http-traceback run

config "$(suite hex)" "[implementations.module]" "python = 'adapter.py'" "$rejects" \
  "operations = ['to-hex', 'from-hex']"
bundle operations run

config "$plain" "[suites.rows]" "path = 'rows.csv'" "format = 'csv'" \
  "input = { n = 'to_number(case.n)' }" "expect = [{ output = 'to_number(case.twice)' }]"
bundle mapped run

config "suites.tokens.path = 'tokens.yaml'" "$(python_function verifier has_signature "returns = 'bool'")"
bundle jws run
vecrun export --out "$stored/exported.json"

config "$echo" "$close" "[suites.rules]" "path = 'rules.json'" "match = [
  { at = '/x', tolerance = 'close' },
  { at = '/set', as = 'unordered' },
  { at = '/time', as = 'ignore' },
  { at = '/**/hex', as = 'hex' },
  { at = '/part', as = 'subset' },
]"
bundle match-rules run

config "$echo" "tolerances.wide.relative = 2" "$(suite loose)" \
  "suites.loose.match = [{ at = '', tolerance = 'wide' }]"
bundle wide-tolerance run

config "$plain" "$doubted"
bundle doubt run --json reports/doubt.json
bundle doubt-strict run --strict --json reports/doubt-strict.json

config "$(suite skips)" "$plain"
bundle undeclared-skip run
bundle undeclared-skip-strict run --strict

config "$(suite skips)" "$plain" "$doubted"
for n in 1 2; do vecrun run --shard $n/2 --json reports/lenient-shard-$n.json; done
vecrun merge reports/lenient-shard-{1,2}.json --json reports/lenient-merged.json

config "$(suite features)" "$plain"
bundle no-features run --strict

config "$(suite invalid)" "$(python_function refuser refuse "$rejects")"
bundle nothing-accepted run --strict --json reports/nothing-accepted.json
for n in 1 2; do vecrun run --strict --shard $n/2 --json reports/refusing-shard-$n.json; done
vecrun merge reports/refusing-shard-{1,2}.json --json reports/refusing-merged.json

config "$(suite easy)" "$(python_function misspelt misspelt "rejects = ['Exception']")"
bundle name-error run

config "$(suite unstable)" "$plain"
bundle repeat run --repeat 3

config "$(suite open)" "$plain" "$(python_function repaired repaired "$rejects")"
bundle reference run --reference plain

config "$(suite easy)" "$plain" "implementations.absent = { stream = ['no-such-program'], optional = true }"
bundle absent run

config "$(suite easy)" "$(python_function broken no_such_function)"
bundle cannot-start run

config "$(suite features)" \
  "$(python_function scaled scaled "env = { FACTOR = '2' }, pass_env = ['DOUBLER_*'], features = ['big']")"
bundle env run

config "$(suite sums)" "$(python_function a double "$rejects")" "$(python_function b repaired "$rejects")"
bundle before run
config "$(suite sums)" "$(python_function a repaired "$rejects")" "$(python_function b double "$rejects")"
bundle after run
vecrun compare out/before out/after --json "$stored/comparisons.json"

config "$close" "[crosschecks.areas]
inputs = { sides = 'sides.json' }
reference = { exec = ['python', 'producer.py', '{sides}', '0'] }
candidates.near = { exec = ['python', 'producer.py', '{sides}', '0.0001'] }
candidates.far = { exec = ['python', 'producer.py', '{sides}', '1'] }
anchors = [{ file = 'anchor.json' }]
match = [{ at = '/areas/*/value', tolerance = 'close' }]"
bundle crosscheck crosscheck areas

cp reports/* "$stored/reports"
rm -r /tmp/doubler
