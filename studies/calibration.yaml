# Do the verdicts hold their level? Twenty fixed noises should tie, and so should copies of one real method with other
# seeds. Tuning should neither help nor harm, and ProNE should beat the noise. `python studies/calibration.py` counts.
#
#   eigenwalk run studies/calibration.yaml [--data FOLDER]
output: results/calibration
replicates: 3

graphs:
  polbooks: {dataset: polbooks}
  football: {dataset: football}
  email: {dataset: email_eu_core}
  cora: {dataset: cora}
  citeseer: {dataset: citeseer}

methods:
  noise_1: {function: &noise "nulls.py:noise", salt: 1}
  noise_2: {function: *noise, salt: 2}
  noise_3: {function: *noise, salt: 3}
  noise_4: {function: *noise, salt: 4}
  noise_5: {function: *noise, salt: 5}
  noise_6: {function: *noise, salt: 6}
  noise_7: {function: *noise, salt: 7}
  noise_8: {function: *noise, salt: 8}
  noise_9: {function: *noise, salt: 9}
  noise_10: {function: *noise, salt: 10}
  noise_11: {function: *noise, salt: 11}
  noise_12: {function: *noise, salt: 12}
  noise_13: {function: *noise, salt: 13}
  noise_14: {function: *noise, salt: 14}
  noise_15: {function: *noise, salt: 15}
  noise_16: {function: *noise, salt: 16}
  noise_17: {function: *noise, salt: 17}
  noise_18: {function: *noise, salt: 18}
  noise_19: {function: *noise, salt: 19}
  noise_20: {function: *noise, salt: 20}
  tuned_noise: {function: *noise, salt: [21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39, 40]}
  fastrp_1: &fastrp {function: "nulls.py:reseeded", base: fastrp, dim: 32, salt: 1}
  fastrp_2: {<<: *fastrp, salt: 2}
  fastrp_3: {<<: *fastrp, salt: 3}
  fastrp_4: {<<: *fastrp, salt: 4}
  fastrp_5: {<<: *fastrp, salt: 5}
  fastrp_6: {<<: *fastrp, salt: 6}
  fastrp_7: {<<: *fastrp, salt: 7}
  fastrp_8: {<<: *fastrp, salt: 8}
  fastrp_9: {<<: *fastrp, salt: 9}
  fastrp_10: {<<: *fastrp, salt: 10}
  fastrp_11: {<<: *fastrp, salt: 11}
  fastrp_12: {<<: *fastrp, salt: 12}
  tuned_fastrp: {<<: *fastrp, salt: [13, 14, 15, 16, 17, 18]}
  node2vec_1: &node2vec {function: "nulls.py:reseeded", base: node2vec, dim: 32, walks: 5, length: 40, salt: 1}
  node2vec_2: {<<: *node2vec, salt: 2}
  node2vec_3: {<<: *node2vec, salt: 3}
  node2vec_4: {<<: *node2vec, salt: 4}
  node2vec_5: {<<: *node2vec, salt: 5}
  node2vec_6: {<<: *node2vec, salt: 6}
  node2vec_7: {<<: *node2vec, salt: 7}
  node2vec_8: {<<: *node2vec, salt: 8}
  node2vec_9: {<<: *node2vec, salt: 9}
  node2vec_10: {<<: *node2vec, salt: 10}
  node2vec_11: {<<: *node2vec, salt: 11}
  node2vec_12: {<<: *node2vec, salt: 12}
  tuned_node2vec: {<<: *node2vec, salt: [13, 14, 15, 16, 17, 18]}
  prone: {dim: 16}

tasks: {clustering: {}, classification: {}, link_prediction: {}}

figures: false
