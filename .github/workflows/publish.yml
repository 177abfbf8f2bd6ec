name: Publish

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  package:
    needs: test
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Check that the tag is the manifest's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p "require('./package.json').version")"
      - run: npm ci
      # A listing cannot show relative links, so they are pointed at this tag.
      - name: Package
        run: |
          repository="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          npm pkg set repository.type=git repository.url="$repository.git"
          npx vsce package --no-dependencies --out manometer.vsix \
            --baseContentUrl "$repository/blob/$GITHUB_REF_NAME" --baseImagesUrl "$repository/raw/$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: vsix
          path: manometer.vsix

  publish:
    name: Publish to ${{ matrix.store }}
    needs: package
    runs-on: ubuntu-latest
    environment: release
    strategy:
      fail-fast: false
      matrix:
        store: [Marketplace, Open VSX]
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/download-artifact@v4
        with:
          name: vsix
      - if: matrix.store == 'Marketplace'
        run: npx --yes @vscode/vsce@3.9.2 publish --packagePath manometer.vsix --skip-duplicate
        env:
          VSCE_PAT: ${{ secrets.VSCE_PAT }}
      - if: matrix.store == 'Open VSX'
        run: npx --yes ovsx@1.5.0 publish manometer.vsix --skip-duplicate
        env:
          OVSX_PAT: ${{ secrets.OVSX_PAT }}
