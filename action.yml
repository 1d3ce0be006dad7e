name: sitetrie check
description: Find the broken links and fragments of a built site, a live one or Markdown files, with file, line and column.
branding:
  icon: link
  color: blue

inputs:
  site:
    description: The folder of the built site, its URL, or Markdown files and folders, one on each line.
    required: true
  base-url:
    description: Where the folder will be published, so that absolute links to it are checked in the folder.
    default: ""
  markdown:
    description: '"true" reads the Markdown of a folder that holds a built site.'
    default: "false"
  source:
    description: The folder of the site's sources. Findings then point to the file that wrote the link.
    default: ""
  host:
    description: Serve the folder by the rules of github (the default), netlify, cloudflare or vercel.
    default: ""
  no-descend:
    description: Globs of targets that must exist but are not read, one on each line.
    default: ""
  external:
    description: '"true" requests each external link once.'
    default: "false"
  external-fragments:
    description: '"true" also checks the anchors of external pages.'
    default: "false"
  moved:
    description: '"true" warns about links that redirect permanently.'
    default: "false"
  cache:
    description: A file that keeps the good responses of external links. Keep it between runs with actions/cache.
    default: ""
  max-age:
    description: How long a response in the cache is trusted, as in 7d.
    default: ""
  host-header:
    description: 'Headers for single hosts, one on each line, as in "HOST=Name: value". Take the value from a secret.'
    default: ""
  fail-on:
    description: The problems that fail the step, as in broken,fragment,moved. The default is broken,fragment.
    default: ""
  ignore:
    description: Globs of link targets that are not reported, one on each line.
    default: ""
  accept:
    description: Statuses and reasons that are not reported, as in 403,500-504,timeout.
    default: ""
  baseline:
    description: The jsonl of an earlier check. Only new findings fail the step.
    default: ""
  summary:
    description: '"false" leaves the findings out of the job summary.'
    default: "true"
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
    - name: Check the version of Node.js
      shell: bash
      run: |
        version="$(node --version 2>/dev/null || true)"
        IFS=. read -r major minor _ <<<"${version#v}"
        if ! ((major == 20 && minor >= 19 || major == 22 && minor >= 12 || major > 22)); then
          echo "::error::sitetrie needs Node.js ^20.19.0 || >=22.12.0, but found ${version:-none}. Run actions/setup-node first."
          exit 2
        fi

    - name: Build sitetrie
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev --no-audit --no-fund

    # Inputs are passed as environment variables, so that the shell cannot run them as code.
    - name: Check the links
      shell: bash
      env:
        INPUT_SITE: ${{ inputs.site }}
        INPUT_BASE_URL: ${{ inputs.base-url }}
        INPUT_MARKDOWN: ${{ inputs.markdown }}
        INPUT_SOURCE: ${{ inputs.source }}
        INPUT_HOST: ${{ inputs.host }}
        INPUT_NO_DESCEND: ${{ inputs.no-descend }}
        INPUT_EXTERNAL: ${{ inputs.external }}
        INPUT_EXTERNAL_FRAGMENTS: ${{ inputs.external-fragments }}
        INPUT_MOVED: ${{ inputs.moved }}
        INPUT_CACHE: ${{ inputs.cache }}
        INPUT_MAX_AGE: ${{ inputs.max-age }}
        INPUT_HOST_HEADER: ${{ inputs.host-header }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_IGNORE: ${{ inputs.ignore }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SUMMARY: ${{ inputs.summary }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_JUNIT: ${{ inputs.junit }}
        INPUT_ARGS: ${{ inputs.args }}
        # Git Bash would rewrite an argument such as /docs/** to C:/Program Files/Git/docs/**. The first variable
        # turns that off in Git for Windows, and the second in MSYS2.
        MSYS_NO_PATHCONV: "1"
        MSYS2_ARG_CONV_EXCL: "*"
      run: |
        set -f
        sitetrie() { node "$GITHUB_ACTION_PATH/dist/sitetrie.cjs" "$@"; }

        # "filters" decide what is reported, so the exports need them too.
        options=(--format github) filters=() sites=() db=
        add() {
          case "$1" in
            --db=*) db="${1#*=}" ;;
            --ignore=* | --ignore-file=* | --accept=* | --baseline=* | --fail-on=* | --source=*) filters+=("$1") ;;
            --config=* | --no-local-config | --moved) filters+=("$1") ;;
            *) options+=("$1") ;;
          esac
        }
        values() { while read -r line; do if [[ -n "$line" ]]; then add "$1=$line"; fi; done <<<"$2"; }
        switch() { if [[ "$2" == true ]]; then add "$1"; fi; }

        # shellcheck disable=SC2086
        set -- $INPUT_ARGS
        while (($# > 0)); do
          case "$1" in
            --db | --ignore | --ignore-file | --accept | --baseline | --fail-on | --source | --config) add "$1=$2"; shift ;;
            *) add "$1" ;;
          esac
          shift || true
        done
        values --base-url "$INPUT_BASE_URL"
        switch --markdown "$INPUT_MARKDOWN"
        values --source "$INPUT_SOURCE"
        values --host "$INPUT_HOST"
        values --no-descend "$INPUT_NO_DESCEND"
        switch --external "$INPUT_EXTERNAL"
        switch --external-fragments "$INPUT_EXTERNAL_FRAGMENTS"
        switch --moved "$INPUT_MOVED"
        values --cache "$INPUT_CACHE"
        values --max-age "$INPUT_MAX_AGE"
        values --host-header "$INPUT_HOST_HEADER"
        values --fail-on "$INPUT_FAIL_ON"
        values --ignore "$INPUT_IGNORE"
        values --accept "$INPUT_ACCEPT"
        values --baseline "$INPUT_BASELINE"
        while read -r line; do if [[ -n "$line" ]]; then sites+=("$line"); fi; done <<<"$INPUT_SITE"

        summary="$GITHUB_STEP_SUMMARY"
        if [[ "$INPUT_SUMMARY" == false ]]; then summary=; fi
        if [[ -z "$db" && -n "$INPUT_SARIF$INPUT_JUNIT$summary" ]]; then
          db="$(mktemp -d "$RUNNER_TEMP/sitetrie.XXXXXX")/check.db"
        fi
        if [[ -n "$db" ]]; then options+=(--db "$db"); fi

        code=0
        sitetrie check "${options[@]}" "${filters[@]}" -- "${sites[@]}" || code=$?
        if [[ ! -f "$db" || "$code" == 2 ]]; then exit "$code"; fi

        report() { sitetrie export "$db" --findings -q "${filters[@]}" "$@"; }
        if [[ -n "$INPUT_SARIF" ]]; then report -f sarif -o "$INPUT_SARIF"; fi
        if [[ -n "$INPUT_JUNIT" ]]; then report -f junit -o "$INPUT_JUNIT"; fi
        if [[ -n "$summary" ]]; then
          report -f markdown >>"$summary" || echo "::warning::The job summary was not written."
        fi
        exit "$code"
