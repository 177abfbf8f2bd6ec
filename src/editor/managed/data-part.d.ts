import 'vscode';

declare module 'vscode' {
  /** Stable in every version that runs managed models, but newer than the typings. */
  export class LanguageModelDataPart {
    constructor(data: Uint8Array, mimeType: string);
  }
}
