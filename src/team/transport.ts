/** What carries records between machines. It sees parcels, and never needs to open one. */

export interface Parcel {
  /** The record's id. Sending one id again replaces the earlier parcel. */
  id: string;
  /** The item that the record belongs to, by which all of its parcels can be erased. */
  subject: string;
  /** JSON: the record, or its sealed form. */
  text: string;
}

export interface Delivery {
  /** `name` says where a parcel was found, for when it must be refused. */
  parcels: { name: string; text: string }[];
  /** Where to go on from, once these are stored. */
  cursor: string;
}

export interface Transport {
  /** Safe to repeat after a failure at any point. */
  send(parcels: readonly Parcel[]): Promise<void>;
  /** Takes away the content of every parcel whose subject is among these. */
  erase(subjects: readonly string[]): Promise<void>;
  /** What has come after a cursor, in batches. Nothing, for a transport whose records are read where they lie. */
  receive(cursor: string | undefined): AsyncIterable<Delivery>;
  close(): Promise<void>;
}
