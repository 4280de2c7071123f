// Uploads a user's file, and passes on what the server has to say about it.

import { uploadAsset } from "../client/catalog.js";
import { toast } from "./toast.js";

/**
 * @param {File} file
 * @returns {Promise<string>} the asset's name
 */
export async function upload(file) {
  const { name, warning } = await uploadAsset(file);
  if (warning) toast(`${file.name}: ${warning}.`);
  return name;
}
