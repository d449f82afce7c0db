#!/bin/sh
# The npm package's `headsup`. It is a shell script so that no Node process starts, or stands
# between headsup and its caller.
#
# npm's folders come and go with nvm, npx and pnpm, and a hook needs a path that lasts. So the
# programs run from a copy, which is made at the first run of each version.

# pack.py fills this in.
version=

copy=$HOME/.local/share/headsup/npm
{ [ -x "$copy/headsup" ] && grep -qsF "\"$version $0\"" "$copy/.headsup-npm"; } ||
    node -e 'require(fs.realpathSync(process.argv[1]) + "/../copy.js")' "$0" "$copy" ||
    # After a broken upgrade the last copy still works, but must not pass for the new version.
    { [ -x "$copy/headsup" ] && [ "$*" != --version ]; } ||
    exit 1
exec "$copy/headsup" "$@"
