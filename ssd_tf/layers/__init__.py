"""The Keras layers of the SSD paper and of the span model, one to a file.

Shapes: B sentences, T tokens. Sentences are padded on the right, and `lengths` [B] counts their
real tokens. No layer's output at a real token depends on padding, or on the rest of the batch.
"""

from ssd_tf.layers.bilstm import BiLSTM
from ssd_tf.layers.char_cnn import CharCNN
from ssd_tf.layers.char_lstm import CharLSTM
from ssd_tf.layers.crf import CRF
from ssd_tf.layers.critic import Critic
from ssd_tf.layers.decoder import Decoder
from ssd_tf.layers.domain_predictor import DomainPredictor
from ssd_tf.layers.encoder import Encoder
from ssd_tf.layers.language_model import LanguageModel
from ssd_tf.layers.pairwise_crf import PairwiseCRF
from ssd_tf.layers.projection import Projection
from ssd_tf.layers.self_attention import SelfAttention
from ssd_tf.layers.shared_crf import SharedCRF
from ssd_tf.layers.span_encoder import SpanEncoder
from ssd_tf.layers.word_embedding import WordEmbedding

__all__ = [
    "CRF",
    "BiLSTM",
    "CharCNN",
    "CharLSTM",
    "Critic",
    "Decoder",
    "DomainPredictor",
    "Encoder",
    "LanguageModel",
    "PairwiseCRF",
    "Projection",
    "SelfAttention",
    "SharedCRF",
    "SpanEncoder",
    "WordEmbedding",
]
