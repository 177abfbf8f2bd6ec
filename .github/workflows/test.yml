name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.os }}, Node ${{ matrix.node }}, VS Code ${{ matrix.vscode }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        # `vscode` is the desktop build for the extension-host suite. `programs` adds the real agents and code-server,
        # which need Node 22 and do not run on Windows.
        include:
          - { os: ubuntu-latest, node: 22, vscode: stable, programs: true }
          - { os: macos-latest, node: 22, vscode: stable, programs: true }
          - { os: windows-latest, node: 22, vscode: stable, programs: false }
          - { os: ubuntu-latest, node: 20, vscode: 1.104.0, programs: false }
    env:
      MANOMETER_VSCODE: ${{ matrix.vscode }}
      SCREEN: ${{ startsWith(matrix.os, 'ubuntu') && 'xvfb-run -a' || '' }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci
      - run: npm run check
      - run: npm run test:unit
      - if: matrix.programs
        run: npm run test:agents
      - if: matrix.programs
        run: $SCREEN npm run test:editor
      - if: ${{ !matrix.programs }}
        run: $SCREEN npx vitest run --project editor host.test
        env:
          MANOMETER_DESKTOP_ONLY: 1
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: screenshots-${{ matrix.os }}-${{ matrix.node }}
          path: test-results
          if-no-files-found: ignore
