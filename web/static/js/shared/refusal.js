/** An error that is for the user to read, and no fault in the page. */
export class Refusal extends Error {
  /** `field` names the option that it is about, if there is one. */
  constructor(message, field = null) {
    super(message);
    this.field = field;
  }
}
