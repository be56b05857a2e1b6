name: Gateward vote
description: Reviews a pull request or a push, and fails unless the vote approves it.
branding:
  icon: shield
  color: green

inputs:
  range:
    description: The commits to vote on. By default, those of the pull request, the merge queue entry or the push.
    required: false
  dynamo-url:
    description: The address of the external judge. Without one, the vote is local.
    required: false
  scans:
    description: SARIF files from your own scanners, one path a line.
    required: false

outputs:
  decision:
    description: approve, needs_revision or reject.
    value: ${{ steps.vote.outputs.decision }}
  sarif:
    description: The path of the result as SARIF.
    value: ${{ steps.vote.outputs.sarif }}
  markdown:
    description: The path of the result as Markdown.
    value: ${{ steps.vote.outputs.markdown }}

runs:
  using: composite
  steps:
    - id: vote
      shell: bash
      env:
        RANGE: ${{ inputs.range }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        GOVERNANCE_ENDPOINT: ${{ inputs.dynamo-url }}
        SCANS: ${{ inputs.scans }}
        GATEWARD_ADDRESS: ${{ github.server_url }}/${{ github.action_repository }}
        GATEWARD_INSTALL_DIR: ${{ runner.temp }}/gateward/bin
      run: |
        has() { git cat-file -e "$1^{commit}" 2> /dev/null; }
        obtain() { has "$1" || git fetch --quiet --no-tags origin "$1"; }
        if [ -n "$RANGE" ]; then
          :
        elif [ -n "$PULL_HEAD" ] && [ "$(git rev-parse --quiet --verify 'HEAD^2')" = "$PULL_HEAD" ]; then
          # GitHub's trial merge. The event's base may be older than the merge's first parent.
          RANGE='HEAD^1..HEAD'
        elif [ -n "$PULL_HEAD" ]; then
          # With pull_request_target, HEAD is the base. The pull request's commits are read, and never checked out.
          if ! obtain "$PULL_HEAD"; then
            echo "::error::The pull request's commits can't be fetched. Check out with fetch-depth: 0, and keep the credentials."
            exit 2
          fi
          if has "origin/$GITHUB_BASE_REF"; then BASE="origin/$GITHUB_BASE_REF"; fi
          RANGE="$BASE..$PULL_HEAD"
        elif [ -n "${BASE//0/}" ] && obtain "$BASE" && git merge-base "$BASE" HEAD > /dev/null; then
          RANGE="$BASE..HEAD"
        elif has "origin/$DEFAULT_BRANCH" && ! git merge-base --is-ancestor HEAD "origin/$DEFAULT_BRANCH"; then
          # The first push of a branch, or a force push whose old commits are gone.
          RANGE="origin/$DEFAULT_BRANCH..HEAD"
        fi

        sarif="$RUNNER_TEMP/gateward.sarif" markdown="$RUNNER_TEMP/gateward.md"
        options=(--allow-empty --write-sarif "$sarif" --write-markdown "$markdown")
        if [ -n "$GOVERNANCE_ENDPOINT" ]; then options+=(--external); else options+=(--local); fi
        while IFS= read -r scan; do
          if [ -n "$scan" ]; then options+=(--scan "$scan"); fi
        done <<< "$SCANS"

        # The output quotes the change, which must not be read as workflow commands.
        pause=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$pause"
        status=0
        "$GITHUB_ACTION_PATH/packaging/run" vote "${options[@]}" -- "${RANGE:-HEAD}" || status=$?
        echo "::$pause::"

        case $status in
          0) echo "decision=approve" ;;
          1) echo "decision=reject" ;;
          3) echo "decision=needs_revision" ;;
        esac >> "$GITHUB_OUTPUT"
        if [ -f "$markdown" ]; then
          cat "$markdown" >> "$GITHUB_STEP_SUMMARY"
          printf 'sarif=%s\nmarkdown=%s\n' "$sarif" "$markdown" >> "$GITHUB_OUTPUT"
        fi
        exit $status
