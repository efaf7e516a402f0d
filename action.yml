name: vecrun
description: Run conformance test vectors, with annotations and a step summary
branding:
  icon: check-square
  color: green

inputs:
  args:
    description: More arguments, quoted as in a shell. Nothing in them is expanded.
    default: ""
  merge:
    description: A glob of shards' JSON reports. With it the action merges them and runs nothing.
    default: ""
  strict:
    description: Pass --strict, unless this is "false".
    default: "true"
  allow-gaps:
    description: Pass --allow-gaps, if this is "true".
    default: "true"
  working-directory:
    description: Where to run.
    default: "."
  python:
    description: The Python, 3.11 or later, into which vecrun is installed. It runs Python adapters.
    default: python

outputs:
  exit-code:
    description: vecrun's exit code
    value: ${{ steps.vecrun.outputs.exit-code }}

runs:
  using: composite
  steps:
    - name: Install vecrun
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: '"$PYTHON" -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"'

    # Inputs arrive as variables, so that no shell reads them.
    - name: Run vecrun
      id: vecrun
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ inputs.python }}
        ARGS: ${{ inputs.args }}
        MERGE: ${{ inputs.merge }}
        STRICT: ${{ inputs.strict }}
        ALLOW_GAPS: ${{ inputs.allow-gaps }}
      run: |
        "$PYTHON" -P - <<'END'
        import glob, os, shlex, subprocess, sys

        pattern = os.environ["MERGE"]
        words = ["merge", *(sorted(glob.glob(pattern)) or [pattern])] if pattern else ["run"]
        words += ["--strict"] * (os.environ["STRICT"] != "false")
        words += ["--allow-gaps"] * (os.environ["ALLOW_GAPS"] == "true")
        try:
            words += shlex.split(os.environ["ARGS"])
        except ValueError as error:
            print(f"::error title=vecrun::args: {error}")
            code = 1
        else:
            code = subprocess.call([sys.executable, "-P", "-m", "vecrun.runner", *words])
        with open(os.environ["GITHUB_OUTPUT"], "a") as outputs:
            print(f"exit-code={code}", file=outputs)
        sys.exit(code)
        END
