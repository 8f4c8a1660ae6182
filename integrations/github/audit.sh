#!/usr/bin/env bash
# Runs the audit of action.yml. The inputs come as variables, so that none is read as shell code.
set -euo pipefail

# `--write-baseline` puts the file into the app's folder.
if [[ -n ${INPUT_BASELINE:-} && -f $INPUT_PATH/$INPUT_BASELINE ]]; then
  INPUT_BASELINE=$INPUT_PATH/$INPUT_BASELINE
fi
[[ ${INPUT_ONLINE:-} == true ]] || INPUT_ONLINE=

audit() {
  ascend audit \
    ${INPUT_TO:+"--to=$INPUT_TO"} \
    ${INPUT_FROM:+"--from=$INPUT_FROM"} \
    ${INPUT_PHP:+"--php=$INPUT_PHP"} \
    ${INPUT_WITH:+"--with=${INPUT_WITH//[[:space:]]/}"} \
    ${INPUT_SINCE:+"--since=$INPUT_SINCE"} \
    ${INPUT_ONLINE:+--online} \
    ${INPUT_BASELINE:+"--baseline=$INPUT_BASELINE"} \
    "$@" -- "$INPUT_PATH"
}

audit --fail-on never --format markdown >> "$GITHUB_STEP_SUMMARY"
if [[ -n $INPUT_SARIF_FILE ]]; then
  audit --fail-on never --format sarif > "$INPUT_SARIF_FILE"
fi
audit --fail-on "$INPUT_FAIL_ON" --format github
