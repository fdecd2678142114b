export class TreeWatches {}
