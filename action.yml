name: sitetrie check
description: Find the broken links and fragments of a built site or a live one, with file, line and column.
branding:
  icon: link
  color: blue

inputs:
  site:
    description: The folder of the built site, or its URL.
    required: true
  base-url:
    description: Where the folder will be published, so that absolute links to it are checked in the folder.
    default: ""
  external:
    description: '"true" requests each external link once.'
    default: "false"
  ignore:
    description: Globs of link targets that are not reported, one on each line.
    default: ""
  accept:
    description: Statuses that are not reported, as in 403,500-504.
    default: ""
  baseline:
    description: The jsonl of an earlier check. Only new findings fail the step.
    default: ""
  sarif:
    description: Also write the findings to this file, as SARIF.
    default: ""
  junit:
    description: Also write the findings to this file, as JUnit XML.
    default: ""
  args:
    description: More options of "sitetrie check", split at spaces. Put a value that contains a space in a --config file.
    default: ""

runs:
  using: composite
  steps:
    - name: Build sitetrie
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev --no-audit --no-fund

    # Inputs are passed as environment variables, so that the shell cannot run them as code.
    - name: Check the links
      shell: bash
      env:
        SITE: ${{ inputs.site }}
        BASE_URL: ${{ inputs.base-url }}
        EXTERNAL: ${{ inputs.external }}
        IGNORE: ${{ inputs.ignore }}
        ACCEPT: ${{ inputs.accept }}
        BASELINE: ${{ inputs.baseline }}
        SARIF: ${{ inputs.sarif }}
        JUNIT: ${{ inputs.junit }}
        ARGS: ${{ inputs.args }}
      run: |
        set -f
        sitetrie() { node "$GITHUB_ACTION_PATH/dist/sitetrie.cjs" "$@"; }
        db="$(mktemp -d "$RUNNER_TEMP/sitetrie.XXXXXX")/check.db"

        rules=()
        while read -r glob; do
          if [[ -n "$glob" ]]; then rules+=(--ignore "$glob"); fi
        done <<<"$IGNORE"
        if [[ -n "$ACCEPT" ]]; then rules+=(--accept "$ACCEPT"); fi
        if [[ -n "$BASELINE" ]]; then rules+=(--baseline "$BASELINE"); fi

        # shellcheck disable=SC2206
        options=(--format github $ARGS)
        if [[ -n "$BASE_URL" ]]; then options+=(--base-url "$BASE_URL"); fi
        if [[ "$EXTERNAL" == true ]]; then options+=(--external); fi
        if [[ -n "$SARIF$JUNIT" ]]; then options+=(--db "$db"); fi

        code=0
        sitetrie check "${options[@]}" "${rules[@]}" -- "$SITE" || code=$?
        if [[ -f "$db" && -n "$SARIF" ]]; then sitetrie export "$db" -q -f sarif -o "$SARIF" "${rules[@]}"; fi
        if [[ -f "$db" && -n "$JUNIT" ]]; then sitetrie export "$db" -q -f junit -o "$JUNIT" "${rules[@]}"; fi
        exit "$code"
