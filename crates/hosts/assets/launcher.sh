#!/bin/sh
# Written by `gateward install --project`. The project's hooks run it when gateward is not on the PATH.
# Usage: hook HOST [quiet], where quiet marks an event with no call to stop.

for binary in "${CARGO_HOME:-$HOME/.cargo}/bin/gateward" "$HOME/.local/bin/gateward"; do
    [ -x "$binary" ] && exec "$binary" hook "$1"
done

# Lets the event go on. Most hosts take silence for that.
pass() {
    case $1 in
    @NEUTRAL@) ;;
    esac
    exit 0
}
[ "${2-}" = quiet ] && pass "$1"

# Cline sends a list of commands, which counts where it holds just one.
payload=$(tr -s ' \t\r\n' ' ' | sed 's/"commands" *: *\[ *\("[^"\\]*"\) *]/"command":\1/; s/"commands" *:/"command":"several",&/')

# Prints the distinct strings under some keys. Text inside a JSON string can't match, since its quotes are escaped.
values() {
    printf '%s\n' "$payload" | grep -Eo "[{,] ?\"($1)\" ?: ?\"[^\"]*\"" | sed 's/^[^:]*: *" *//; s/ *"$//' | sort -u
}

# Only the commands that set Gateward up go through, and only when they are the whole call.
case $(values 'tool_name|toolName|tool') in
Bash | bash | Shell | shell | run_shell_command | run_terminal_command | run_terminal_cmd | run_commands | Execute)
    option=' --locked| gateward| --(git|path) [-A-Za-z0-9_.:/@~]+'
    package='(npm (install|i) (-g|--global)|(pipx|uv tool|brew) install|cargo binstall) gateward'
    values command | tr '\n' ';' | grep -Eqx "(gateward (install|init|doctor)|cargo install($option)+|$package);" && pass "$1"
    ;;
esac

reason=@REASON@
case $1 in
@REFUSALS@) ;;
esac
echo "$reason" >&2
exit 2
