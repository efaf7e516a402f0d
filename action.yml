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
    description: Pass --strict or, if this is "false", --no-strict.
    default: "true"
  allow-gaps:
    description: Pass --allow-gaps, if this is "true".
    default: "true"
  working-directory:
    description: Where to run.
    default: "."
  python:
    description: The job's Python, 3.11 or later. It runs Python adapters, and nothing is installed into it.
    default: python

outputs:
  exit-code:
    description: vecrun's exit code
    value: ${{ steps.vecrun.outputs.exit-code }}

runs:
  using: composite
  steps:
    # vecrun gets an environment of its own. In the job's, pip would replace the library under test
    # wherever vecrun needs a package of the same name.
    - name: Install vecrun
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        home="$RUNNER_TEMP/vecrun-action"
        job_python=$("$PYTHON" -I -c 'import sys; print(sys.executable, end="")')
        "$job_python" -I -m venv --clear "$home"
        own_python="$home/bin/python"
        [ -e "$own_python" ] || own_python="$home/Scripts/python"
        "$own_python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

        # Plug-ins run inside vecrun, so it also finds the job's packages, after its own.
        packages=$("$own_python" -I -c 'import sysconfig; print(sysconfig.get_path("purelib"), end="")')
        "$job_python" -P - > "$packages/job-packages.pth" <<'END'
        import site

        user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
        for folder in user + site.getsitepackages():
            print(f"import site; site.addsitedir({folder!a})")
        END

        # The job's later steps can call `vecrun` too.
        mkdir "$home/commands"
        cat > "$home/vecrun-python" <<END
        #!/usr/bin/env bash
        [ -n "\$VECRUN_INTERPRETER" ] || export VECRUN_INTERPRETER=$(printf %q "$job_python")
        exec $(printf %q "$own_python") -P "\$@"
        END
        cat > "$home/commands/vecrun" <<END
        #!/usr/bin/env bash
        exec $(printf %q "$home/vecrun-python") -m vecrun.runner "\$@"
        END
        chmod +x "$home/vecrun-python" "$home/commands/vecrun"
        echo "$home/commands" >> "${GITHUB_PATH:-/dev/null}"

    # Inputs arrive as variables, so that no shell reads them.
    - name: Run vecrun
      id: vecrun
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
        MERGE: ${{ inputs.merge }}
        STRICT: ${{ inputs.strict }}
        ALLOW_GAPS: ${{ inputs.allow-gaps }}
      run: |
        "$RUNNER_TEMP/vecrun-action/vecrun-python" - <<'END'
        import glob, os, subprocess, sys
        from vecrun.base.command_lines import split_command

        pattern = os.environ["MERGE"]
        words = ["merge", *(sorted(glob.glob(pattern)) or [pattern])] if pattern else ["run"]
        words += ["--no-strict" if os.environ["STRICT"] == "false" else "--strict"]
        words += ["--allow-gaps"] * (os.environ["ALLOW_GAPS"] == "true")
        try:
            words += split_command(os.environ["ARGS"])
        except ValueError as error:
            print(f"::error title=vecrun::args: {error}")
            code = 1
        else:
            code = subprocess.call([sys.executable, "-P", "-m", "vecrun.runner", *words])
        with open(os.environ["GITHUB_OUTPUT"], "a") as outputs:
            print(f"exit-code={code}", file=outputs)
        sys.exit(code)
        END
