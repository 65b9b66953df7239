export interface Listening {
  host: string;
  port: number;
}

/** What a server worked out while it started, from its start-up lines. Each figure is for one rank. */
export interface Resolved {
  /** The class that loaded the weights, such as `Qwen3MoeForCausalLM`. */
  modelClass?: string;
  /** GPU memory in GB: free before the weights were loaded, taken by them, and free once the server was built. */
  freeAtStartGb?: number;
  weightsGb?: number;
  freeWhenBuiltGb?: number;
  /** The size of the KV pool, in tokens. */
  poolTokens?: number;
  maxRunningRequests?: number;
  contextLength?: number;
  /** Only for a router, which prints no arguments line. */
  listening?: Listening;
}
