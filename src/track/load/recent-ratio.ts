/** An amount for each unit of weight, such as tokens a second, that forgets what lies more than `memory` units back. */
export class RecentRatio {
  weight = 0;
  private amount = 0;

  constructor(private readonly memory: number) {}

  /** An amount with no weight yet, such as the first chunk of a prompt, counts as one unit's. */
  get value(): number {
    return this.amount / (this.weight || 1);
  }

  add(amount: number, weight: number): void {
    const kept = this.memory / (this.memory + weight);
    this.amount = this.amount * kept + amount;
    this.weight = this.weight * kept + weight;
  }

  copy({ amount, weight }: RecentRatio): void {
    this.amount = amount;
    this.weight = weight;
  }

  reset(): void {
    this.amount = this.weight = 0;
  }
}
