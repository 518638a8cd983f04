"""Two replicas of openai/clip-vit-base-patch16 with random weights, and what Transformers computes with them.

They have the real repository's files, sizes and oddities. In `strided`, the projections are transposed views, and
each block's query, key and value are slices of one storage. Usage: clip_replica.py OUT CLASSES_TSV
"""

import gzip
import hashlib
import importlib.util
import json
import math
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from transformers import CLIPConfig, CLIPModel, CLIPTokenizer

out = Path(sys.argv[1])
names = [line.split("\t")[2] for line in Path(sys.argv[2]).read_text().splitlines() if not line.startswith("#")]
torch.manual_seed(0)

archive = Path(importlib.util.find_spec("open_clip").origin).with_name("bpe_simple_vocab_16e6.txt.gz")
merges = gzip.decompress(archive.read_bytes()).decode().split("\n")[1:48895]
symbols = [chr(point) for point in [*range(33, 127), *range(161, 173), *range(174, 324)]]
tokens = [*symbols, *(symbol + "</w>" for symbol in symbols), *(merge.replace(" ", "") for merge in merges)]
vocabulary = {token: index for index, token in enumerate([*tokens, "<|startoftext|>", "<|endoftext|>"])}

tower = {"num_hidden_layers": 12, "hidden_act": "quick_gelu", "layer_norm_eps": 1e-5, "projection_dim": 512}
tower |= {"max_length": 20, "prefix": None, "torch_dtype": None}
text = {"hidden_size": 512, "intermediate_size": 2048, "num_attention_heads": 8, "max_position_embeddings": 77}
text |= {"vocab_size": 49408, "bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
vision = {"hidden_size": 768, "intermediate_size": 3072, "num_attention_heads": 12, "image_size": 224, "patch_size": 16}
config = {
    "architectures": ["CLIPModel"],
    "model_type": "clip",
    "projection_dim": 512,
    "logit_scale_init_value": 2.6592,
    "initializer_factor": 1.0,
    "torch_dtype": "float32",
    "transformers_version": None,
    "text_config": tower | text,
    "text_config_dict": None,
    "vision_config": tower | vision,
    "vision_config_dict": {"patch_size": 16},
}
preprocessor = {
    "crop_size": 224,
    "size": 224,
    "do_center_crop": True,
    "do_normalize": True,
    "do_resize": True,
    "feature_extractor_type": "CLIPFeatureExtractor",
    "image_mean": [0.48145466, 0.4578275, 0.40821073],
    "image_std": [0.26862954, 0.26130258, 0.27577711],
    "resample": 3,
}
files = {
    "config.json": json.dumps(config),
    "preprocessor_config.json": json.dumps(preprocessor),
    "merges.txt": "\n".join(["#version: 0.2", *merges, ""]),
    "vocab.json": json.dumps(vocabulary, ensure_ascii=False),
}
assert hashlib.sha256(files["merges.txt"].encode()).hexdigest().startswith("9fd691f7c803"), "not the real merges"
for variant in ("plain", "strided"):
    (out / variant).mkdir()
    for name, content in files.items():
        (out / variant / name).write_text(content, encoding="utf-8")

torch.set_grad_enabled(False)
model = CLIPModel(CLIPConfig.from_pretrained(out / "plain")).eval()
for parameter in model.parameters():
    if parameter.dim() == 1:  # Biases and norms start constant, which would hide swapped names.
        parameter += 0.1 * torch.randn_like(parameter)
model.logit_scale.fill_(math.log(100))

state = model.state_dict()
state["text_model.embeddings.position_ids"] = torch.arange(77).expand(1, -1)
state["vision_model.embeddings.position_ids"] = torch.arange(197).expand(1, -1)
torch.save(state, out / "plain" / "pytorch_model.bin")
for name in ("text_projection.weight", "visual_projection.weight"):
    state[name] = state[name].t().contiguous().t()
for query in [name for name in state if ".q_proj." in name]:
    three = [query.replace("q_proj", part) for part in ("q_proj", "k_proj", "v_proj")]
    state.update(zip(three, torch.cat([state[name] for name in three]).chunk(3), strict=True))
torch.save(state, out / "strided" / "pytorch_model.bin")

tokenizer = CLIPTokenizer.from_pretrained(out / "plain")
prompts = [f"a photo of a {name}." for name in names]
(out / "token-ids.json").write_text(json.dumps(tokenizer(prompts).input_ids))

views = torch.randn(3, 3, 224, 224)
result = model(**tokenizer(prompts[::25], padding=True, return_tensors="pt"), pixel_values=views)
expected = {"views": views, "image": result.image_embeds, "text": result.text_embeds, "logits": result.logits_per_image}
save_file({name: tensor.contiguous() for name, tensor in expected.items()}, out / "expected.safetensors")
