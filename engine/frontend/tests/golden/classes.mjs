import { Base } from "./base.js";

export class Point extends Base {
  #x = 0;
  constructor(x) {
    super();
    this.#x = x;
  }
  get x() {
    return this.#x + super.offset;
  }
}
