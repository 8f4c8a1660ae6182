name: ascend
description: Finds what will break when a Laravel app is upgraded, as annotations and a job summary.
branding:
  icon: trending-up
  color: red

inputs:
  path:
    description: The folder that holds the app's composer.json.
    default: .
  to:
    description: The Laravel version to reach, or `latest`. By default that of ascend.toml, else the next major.
  from:
    description: The Laravel version that the code was written for. By default the locked one.
  php:
    description: The PHP that the app will run on. By default the lowest that will do.
  with:
    description: Packages to move too, separated by commas, as in `livewire/livewire:3`. Without `to`, Laravel stays.
  since:
    description: A git revision, such as the base of a pull request. Audits what has moved in composer.lock since then.
  online:
    description: With `true`, fetches current releases and the code of the packages that move from Packagist.
    default: "false"
  baseline:
    description: A file from `ascend audit --write-baseline`, in `path` or else from the top of the repository. Only what is not in it is reported.
  fail-on:
    description: The lowest level that fails the step, of error, warning, note and never.
    default: error
  sarif-file:
    description: Where to write SARIF as well, for github/codeql-action/upload-sarif.
  token:
    description: The token with which the release of ascend is downloaded.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Install ascend
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github/install.sh"
    - name: Audit
      shell: bash
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_TO: ${{ inputs.to }}
        INPUT_FROM: ${{ inputs.from }}
        INPUT_PHP: ${{ inputs.php }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_ONLINE: ${{ inputs.online }}
        INPUT_WITH: ${{ inputs.with }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github/audit.sh"
