export interface Address {
  /** @pattern ^\d{5}$ */
  zip: string;
}
