export const HELP = `Shows how full a coding agent's context is, from the agent's own log.

Usage
  manometer status [FILE...]   the next request against the input limit, and each compaction
  manometer replay [FILE...]   each call's reported prompt beside the prediction for it
  manometer trim FILE          write a smaller copy of a Claude Code or Codex session

Without files, status and replay take the sessions of the current folder, newest first.

Options
  --json               print one line of JSON for each file
  --context-window N   use this context window instead of the model's
  --max-output N       keep this many tokens free for the answer
  --ladder             replay: add what a managed session would have sent
  --out DIR            trim: write under DIR, not where the agent looks
  -h, --help           print this text
  -v, --version        print the version

Exit status is 1 if a file could not be read, and 2 for a wrong command line. NO_COLOR turns colour off.`;
